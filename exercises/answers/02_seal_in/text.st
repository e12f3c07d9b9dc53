PROGRAM Answer
    VAR
        start AT %IX0.0 : BOOL;
        stop AT %IX0.1 : BOOL;
        motor AT %QX0.0 : BOOL;
    END_VAR

    motor := (start OR motor) AND stop;
END_PROGRAM
