`include "../more.vh"
`define BITS (`WHOLE + 5)
