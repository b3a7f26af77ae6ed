// The overlay's commands. A word is {command[7:0], value[23:0]}, and a word with any other command does nothing.
// squash_model/overlay/commands.py has the same list, and docs/overlay.md says what each means.
/* verilator lint_off UNUSEDPARAM */
localparam [7:0] COPY = 1, RUN = 2, RECEIVE = 3, ANSWER = 4;
// Each of the rest sets a register. A count is given less one.
localparam [7:0] TARGET = 5, TARGET_STEP = 6, WEIGHTS = 7;
localparam [7:0] WORDS = 8, TAP_COLUMNS = 9, TAP_ROWS = 10, GROUPS = 11, COLUMNS = 12, ROWS = 13;
localparam [7:0] SOURCE = 14, PAD = 15, TOP = 16, LEFT = 17, BOTTOM = 18, RIGHT = 19;
localparam [7:0] TAP_COLUMN_STEP = 20, TAP_ROW_STEP = 21, GROUP_STEP = 22, COLUMN_STEP = 23, ROW_STEP = 24;
localparam [7:0] CONSTANTS = 25, HIGH = 26, PIVOT = 27, MODE = 28;
// The bits of MODE.
localparam integer SAME_WEIGHTS = 0, MAXIMUM = 1, TIES_TO_EVEN = 2, WRAPS = 3, LOOKS_UP = 4;
/* verilator lint_on UNUSEDPARAM */
