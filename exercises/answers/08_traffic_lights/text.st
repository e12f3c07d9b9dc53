PROGRAM Answer
    VAR
        waiting AT %IX0.0 : BOOL;
        main_red AT %QX0.0 : BOOL;
        main_amber AT %QX0.1 : BOOL;
        main_green AT %QX0.2 : BOOL;
        side_red AT %QX0.3 : BOOL;
        side_amber AT %QX0.4 : BOOL;
        side_green AT %QX0.5 : BOOL;
    END_VAR
    VAR phase : INT; timer : TON; length : TIME; END_VAR

    CASE phase OF
        1, 4: length := T#2s;
        2, 5: length := T#1s;
        3: length := T#4s;
    END_CASE;
    timer(IN := phase > 0 AND NOT timer.Q, PT := length);
    IF timer.Q OR (phase = 0 AND waiting) THEN phase := (phase + 1) MOD 6; END_IF;

    main_green := phase = 0;
    main_amber := phase = 1;
    main_red := phase >= 2;
    side_green := phase = 3;
    side_amber := phase = 4;
    side_red := NOT (side_green OR side_amber);
END_PROGRAM
