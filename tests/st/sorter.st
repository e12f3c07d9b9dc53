(* Sorts parcels by weight, and keeps the last few weights. *)
TYPE
    Phase : (Idle, Weighing, Pushing);
    Parcel : STRUCT weight : INT; heavy : BOOL; END_STRUCT;
END_TYPE

FUNCTION Largest : INT
VAR_INPUT parcels : ARRAY[1..SIZE] OF Parcel; END_VAR
VAR i : INT; END_VAR
FOR i := 1 TO SIZE DO
    IF parcels[i].weight > Largest THEN Largest := parcels[i].weight; END_IF
END_FOR
END_FUNCTION

PROGRAM Sorter
VAR_INPUT present : BOOL; weight : INT; END_VAR
VAR_OUTPUT pusher : BOOL; largest_weight : INT; END_VAR
VAR phase : Phase; timer : TON; kept : ARRAY[1..SIZE] OF Parcel; i : INT; END_VAR

CASE phase OF
    Idle:
        timer(IN := FALSE);
        IF present THEN phase := Weighing; END_IF;
    Weighing:
        FOR i := SIZE TO 2 BY -1 DO
            kept[i] := kept[i - 1];
        END_FOR;
        kept[1].weight := weight;
        kept[1].heavy := weight > 50; // Those go down the chute.
        phase := SEL(kept[1].heavy, Phase#Idle, Phase#Pushing);
    Pushing:
        timer(IN := TRUE, PT := T#200ms);
        IF timer.Q THEN phase := Idle; END_IF;
END_CASE;
pusher := phase = Pushing;
largest_weight := Largest(kept);
END_PROGRAM

CONFIGURATION Line
    VAR_GLOBAL CONSTANT SIZE : INT := 3; END_VAR
    RESOURCE Cpu ON PLC
        TASK Main(INTERVAL := T#100ms, PRIORITY := 0);
        PROGRAM One WITH Main : Sorter;
    END_RESOURCE
END_CONFIGURATION
