PROGRAM Answer
    VAR
        start AT %IX0.0 : BOOL;
        stop AT %IX0.1 : BOOL;
        main AT %QX0.0 : BOOL;
        star AT %QX0.1 : BOOL;
        delta AT %QX0.2 : BOOL;
    END_VAR
    VAR run_up, pause : TON; END_VAR

    main := (start OR main) AND stop;
    run_up(IN := main, PT := T#5s);
    star := main AND NOT run_up.Q;
    pause(IN := run_up.Q, PT := T#200ms);
    delta := pause.Q;
END_PROGRAM
