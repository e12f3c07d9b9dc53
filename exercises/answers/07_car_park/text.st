PROGRAM Answer
    VAR
        waiting AT %IX0.0 : BOOL;
        entry AT %IX0.1 : BOOL;
        departure AT %IX0.2 : BOOL;
        barrier AT %QX0.0 : BOOL;
        full AT %QX0.1 : BOOL;
    END_VAR
    VAR came, went : R_TRIG; cars : INT; END_VAR

    came(CLK := entry);
    went(CLK := departure);
    IF came.Q THEN cars := cars + 1; END_IF;
    IF went.Q THEN cars := cars - 1; END_IF;
    full := cars >= 4;
    barrier := (waiting AND NOT full) OR entry;
END_PROGRAM
