PROGRAM Answer
    VAR
        start AT %IX0.0 : BOOL;
        empty AT %IX0.1 : BOOL;
        half AT %IX0.2 : BOOL;
        full AT %IX0.3 : BOOL;
        water AT %QX0.0 : BOOL;
        syrup AT %QX0.1 : BOOL;
        mixer AT %QX0.2 : BOOL;
        drain AT %QX0.3 : BOOL;
    END_VAR
    VAR phase : INT; timer : TON; END_VAR

    timer(IN := mixer, PT := T#3s);
    CASE phase OF
        0: IF start THEN phase := 1; END_IF;
        1: IF half THEN phase := 2; END_IF;
        2: IF full THEN phase := 3; END_IF;
        3: IF timer.Q THEN phase := 4; END_IF;
        4: IF empty THEN phase := 0; END_IF;
    END_CASE;

    water := phase = 1;
    syrup := phase = 2;
    mixer := phase = 3;
    drain := phase = 4;
END_PROGRAM
