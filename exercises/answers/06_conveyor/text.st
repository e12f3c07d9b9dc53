PROGRAM Answer
    VAR
        start AT %IX0.0 : BOOL;
        stop AT %IX0.1 : BOOL;
        new_box AT %IX0.2 : BOOL;
        part AT %IX0.3 : BOOL;
        belt AT %QX0.0 : BOOL;
        full AT %QX0.1 : BOOL;
    END_VAR
    VAR counter : CTU; was_there : BOOL; END_VAR

    counter(CU := was_there AND NOT part, R := new_box, PV := 5);
    was_there := part;
    full := counter.Q;
    belt := (start OR belt) AND stop AND NOT full;
END_PROGRAM
