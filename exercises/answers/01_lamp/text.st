PROGRAM Answer
    VAR
        lower AT %IX0.0 : BOOL;
        upper AT %IX0.1 : BOOL;
        lamp AT %QX0.0 : BOOL;
    END_VAR

    lamp := lower XOR upper;
END_PROGRAM
