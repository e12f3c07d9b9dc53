PROGRAM Answer
    VAR
        open AT %IX0.0 : BOOL;
        close AT %IX0.1 : BOOL;
        at_top AT %IX0.2 : BOOL;
        at_bottom AT %IX0.3 : BOOL;
        beam AT %IX0.4 : BOOL;
        up AT %QX0.0 : BOOL;
        down AT %QX0.1 : BOOL;
    END_VAR

    up := (open OR up OR (down AND NOT beam)) AND NOT at_top;
    down := (close OR down) AND NOT at_bottom AND NOT up AND beam;
END_PROGRAM
