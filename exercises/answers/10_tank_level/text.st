PROGRAM Answer
    VAR
        setpoint AT %ID0 : REAL;
        level AT %ID1 : REAL;
        float AT %IX0.0 : BOOL;
        valve AT %QD0 : REAL;
    END_VAR
    VAR error, sum : REAL; END_VAR

    error := setpoint - level;
    sum := LIMIT(0.0, sum + 0.04 * error, 100.0);
    valve := LIMIT(0.0, 6.0 * error + sum, 100.0);
    IF float THEN valve := 0.0; END_IF;
END_PROGRAM
