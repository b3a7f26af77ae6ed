`define WHOLE 3
