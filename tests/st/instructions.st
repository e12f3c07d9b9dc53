FUNCTION_BLOCK Door
VAR_INPUT open, shut : BOOL; n : INT; END_VAR
VAR_OUTPUT is_open, late : BOOL; size : INT; END_VAR
VAR timer : TON := (PT := T#200ms); END_VAR
        LD    open
        ANDN  shut
        S     is_open
        LD    shut
        R     is_open
        LD    is_open
        IN    timer
        LD    timer.Q
        ST    late
        LD    n
        LT    0
        JMPC  below
        LD    n
        MUL(  n
        ADD   1
        )
        JMP   both
below:  LD    0
        SUB   n
both:   MIN   100
        ST    size
        LD    is_open
        RETCN
        LD    size
        ADD   1000
        ST    size
END_FUNCTION_BLOCK
