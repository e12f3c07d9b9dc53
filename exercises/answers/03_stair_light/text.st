PROGRAM Answer
    VAR
        button AT %IX0.0 : BOOL;
        light AT %QX0.0 : BOOL;
    END_VAR
    VAR timer : TOF; END_VAR

    timer(IN := button, PT := T#10s);
    light := timer.Q;
END_PROGRAM
