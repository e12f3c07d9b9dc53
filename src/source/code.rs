//! The kinds of error and warning. Scripts match on their names, so a name stays once it is released.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($section:literal { $($variant:ident $name:literal $meaning:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Code {
            $($(#[doc = $meaning] $variant,)*)*
        }

        impl Code {
            /// Every code, under its heading in `docs/messages.md`.
            pub const SECTIONS: &[(&str, &[Self])] = &[$(($section, &[$(Self::$variant),*])),*];

            /// What is shown in the brackets of `error[unknown-name]`.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $($(Self::$variant => $meaning,)*)* }
            }
        }
    };
}

codes! {
    "Files" {
        BadFile "bad-file" "A file cannot be found or read, or is not what it should be.",
        NewerFormat "newer-format" "The file was written for a newer fbdsim.",
        MissingProgram "missing-program" "The file holds nothing that can be run.",
        ChangedSources "changed-sources" "A recording was made with other sources than those given.",
    }
    "Syntax" {
        Syntax "syntax" "The text does not follow the grammar.",
        BadLiteral "bad-literal" "A number, a time, a string or a colour is malformed.",
        GivenTwice "given-twice" "A pin, a field, a property or a keyword is given twice.",
    }
    "Names" {
        UnknownName "unknown-name" "Nothing in sight has this name.",
        AmbiguousName "ambiguous-name" "The name could mean two things.",
        DeclaredTwice "declared-twice" "Two things in one place have the same name. Letter case does not count.",
        BadDeclaration "bad-declaration" "A declaration lacks a part, or has parts that do not go together.",
        ContainsItself "contains-itself" "A file, a macro or a symbol would hold itself.",
    }
    "Types and values" {
        TypeMismatch "type-mismatch" "A value is not of the type that its place needs.",
        UnknownType "unknown-type" "Nothing says what type a value has.",
        OutOfRange "out-of-range" "A number does not fit its type, or an index its array.",
        DivisionByZero "division-by-zero" "A divisor is the constant 0.",
        NotConstant "not-constant" "A value has to be known before the diagram runs.",
        NotASignal "not-a-signal" "A signal is needed here, and this is a constant, an expression or a box with no single output.",
    }
    "Boxes and wires" {
        UnwiredPin "unwired-pin" "A pin that needs a wire has none.",
        ExtraArgument "extra-argument" "A block is given more inputs than it has.",
        MissingParameter "missing-parameter" "A parameter has neither a value nor a default.",
        NeedsBox "needs-box" "State, a macro or EN is used inside an expression, a panel or a test.",
        Loop "loop" "Wires form a loop within one scan.",
        BadPeriod "bad-period" "A box, a diagram or a test cannot run at this period.",
        UnusedOutput "unused-output" "The output of a box goes nowhere.",
        TooLarge "too-large" "A size or a depth passes one of the limits.",
    }
    "Panels, tests and actions" {
        BadWidget "bad-widget" "A widget or a symbol lacks a property, or has one that it cannot take.",
        BadImage "bad-image" "A picture is damaged, or is of a kind that cannot be shown.",
        BadAction "bad-action" "This cannot be done to the signal, or not with this value.",
        BadTestStep "bad-test-step" "A step of a test cannot stand where it does.",
        TestFailed "test-failed" "An expectation did not hold.",
        ClaimFails "claim-fails" "There is a run that breaks the claim, or none that reaches its goal.",
        BadAssumption "bad-assumption" "No run keeps the assumptions of a claim.",
    }
    "Modbus" {
        BadAddress "bad-address" "Modbus cannot reach a signal at its address.",
        BadDevice "bad-device" "A device, or one of its reads or writes, is declared wrongly.",
        NoAddress "no-address" "A signal could not be given an address.",
        ExposedPort "exposed-port" "Other machines can reach the server, and Modbus has no authentication.",
    }
    "PLCopen projects" {
        BadXml "bad-xml" "The file is not well-formed XML, or not a PLCopen project.",
        Unsupported "unsupported" "The project uses something that fbdsim cannot run, or that an import cannot keep.",
        LooseWire "loose-wire" "A coil, a contact or a pin has a wire that leads nowhere.",
        DoubleCoil "double-coil" "Two coils write one variable, so only the later one counts.",
        NoPreset "no-preset" "A timer has no PT.",
        CoilOnInput "coil-on-input" "A coil writes an input.",
        SharedAddress "shared-address" "Two variables are at one address.",
        BoxOrder "box-order" "A result depends on the order of boxes, which the project does not state.",
        UnreachableStep "unreachable-step" "No transition leads from an initial step to this step of a chart.",
        NoJoin "no-join" "Branches of a chart cannot join, or parallel ones never do.",
        DialectGuess "dialect-guess" "The project does not say which tool it is for, and a result depends on that.",
    }
    "Exports" {
        NotExported "not-exported" "A part of the diagram cannot go into an export, or will not do the same on the target.",
        Renamed "renamed" "A name is not allowed on the target, so the export has another.",
    }
    "While Structured Text runs" {
        Watchdog "watchdog" "A loop did not end within a scan.",
        BadIndex "bad-index" "An index was outside its array.",
    }
    "Anything else" {
        Failed "failed" "A command could not be carried out. The message says why.",
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
