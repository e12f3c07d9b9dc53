//! The bounds past which input is refused. `docs/limits.md` states them for users.

/// The size of a file that is read whole, in bytes.
pub const FILE_BYTES: usize = 32 << 20;
/// The size of a recording, in bytes.
pub const RECORDING_BYTES: usize = 128 << 20;
/// The `.st` files of one folder. Together they may be as large as one file.
pub const FOLDER_FILES: usize = 2000;
/// Files of any kind, and folders, that are looked at to find those.
pub const FOLDER_ENTRIES: usize = 50_000;
/// Folders inside it, one in another.
pub const FOLDER_DEPTH: usize = 12;
/// Words, numbers and symbols in one file.
pub const TOKENS: usize = 4_000_000;
/// The size of a PLCopen XML file, which takes some twenty times as many bytes for each box.
pub const XML_BYTES: usize = 128 << 20;
/// Its tags, texts and attributes, each of which takes far more memory than text.
pub const XML_PARTS: usize = 5_000_000;
/// Brackets inside brackets, and operators in one chain.
pub const NESTING: usize = 100;
/// Branches inside branches in one rung.
pub const BRANCH_DEPTH: usize = 40;
/// Macros inside macros, symbols inside symbols, and files that `use` one another.
pub const DEPTH: usize = 40;
/// Operations in a diagram once every macro and array is expanded. A block takes three to ten.
pub const NODES: usize = 12_000_000;
/// Connections between those operations.
pub const EDGES: usize = 16_000_000;
/// Single values in one array or structure, and boxes in one instance array.
pub const ELEMENTS: usize = 1_000_000;
/// Fields in a structure, and values in an enumeration.
pub const NAMES: usize = 4096;
/// The longest string that the string functions take or give. Their cost grows with the square of the length.
pub const STRING_FUNCTION_BYTES: u32 = 2048;
/// Single values that the compiler works out, copies or compares for one diagram or one test.
pub const EFFORT: usize = 40_000_000;
/// Versions of macros that differ in their parameters.
pub const SPECIALISATIONS: usize = 50_000;
/// Widgets in a panel, and steps in a test, once repetitions are expanded.
pub const REPEATED_ITEMS: usize = 200_000;
/// Passes of a loop in one scan, with those of the loops inside it. Past it the watchdog ends the loop.
pub const PASSES: u64 = 5_000_000;
/// Passes of one scan that live values and why look into.
pub const TRACED_PASSES: usize = 100_000;
/// Instances in an array whose index is a variable.
pub const CHOSEN_INSTANCES: usize = 1000;
/// Statements and expressions inside one another, counted on through the POUs and actions that they call.
pub const NESTING_THROUGH_CALLS: usize = 250;
/// Statements in one POU, with each call of an action or of an instance in an array counted.
pub const STATEMENTS: usize = 200_000;
/// The size of one picture's file, in bytes.
pub const IMAGE_BYTES: usize = 4 << 20;
/// The width, and the height, of a PNG or a JPEG.
pub const IMAGE_SIDE: u32 = 4096;
/// Pictures in a diagram and the files that it uses.
pub const IMAGES: usize = 1000;
/// The pixels of all those.
pub const IMAGE_PIXELS: usize = 64_000_000;
/// Elements in an SVG, with each use of a shared one counted.
pub const SVG_SHAPES: usize = 20_000;
/// Its clips, masks, patterns, markers and filter steps, each of which may take a pass over the whole picture.
pub const SVG_EFFECTS: usize = 200;
/// Commands that may wait for one box with `every`.
pub const WAITING_COMMANDS: usize = 64;

/// The size of a store of retained values, in bytes. It has room for the largest diagram.
pub const STORE_BYTES: usize = 1 << 30;

/// Scans that one test may run.
pub const TEST_SCANS: u64 = 100_000_000;
/// Operations that a hand-in's loops may take for one test, and for each of its scans besides. Past them the test fails.
pub const MARKING_WORK: u64 = 500_000_000;
pub const MARKING_WORK_FOR_A_SCAN: u64 = 50_000;
/// The files in a zip file, their size when unpacked, and zip files inside one another.
pub const ZIP_FILES: usize = 5000;
pub const ZIP_BYTES: usize = 64 << 20;
pub const ZIP_DEPTH: usize = 2;
/// Of a link that carries a diagram. Browsers take more, but mail and chat programs do not.
pub const LINK_CHARACTERS: usize = 32_000;
/// Gates in the circuit of a proof, and variables in one solver.
pub const PROOF_GATES: usize = 1_500_000;
/// Passes of a loop that a proof follows while it is not sure that they run, and passes of all loops together.
pub const PROOF_PASSES: usize = 64;
pub const PROOF_ALL_PASSES: usize = 100_000;
/// Memory for the states that the search for a run holds, in bytes.
pub const PROOF_SEARCH_BYTES: usize = 256 << 20;
/// Errors reported for one file.
pub const ERRORS: usize = 50;
/// Memory for the snapshots and earlier programs that rewinding needs, in bytes. Past it the oldest scans go.
pub const REWIND_BYTES: usize = 128 << 20;
/// Memory for a run's events, in bytes. Past it the oldest go, and the run can no longer be saved as a recording.
pub const EVENT_BYTES: usize = 96 << 20;
/// Changes that one trend holds. Past it the oldest go.
pub const TREND_POINTS: usize = 500_000;
/// Files whose watch list, trends and breakpoints are remembered. Those used longest ago are forgotten.
pub const REMEMBERED_FILES: usize = 50;

/// Entries that are remembered of each of those lists, and the length of the longest.
pub const REMEMBERED_SIGNALS: usize = 100;
pub const REMEMBERED_TEXT_BYTES: usize = 500;

/// Connections to one Modbus listener.
pub const MODBUS_CLIENTS: usize = 32;
/// Commands from Modbus clients that may wait for their scans before more are refused.
pub const MODBUS_WAITING_COMMANDS: usize = 64;
/// Changes of state in a session's alarm history. The oldest are dropped.
pub const ALARM_EVENTS: usize = 10_000;
/// Scans that `fbdsim why` waits for a change, from the last row of a stimulus.
pub const WHY_SCANS: u64 = 100_000;
/// Levels in one Sokoban file.
pub const LEVELS: usize = 2000;
/// Rows, and columns, in a Sokoban level. A row is one LWORD.
pub const LEVEL_SIDE: usize = 64;
