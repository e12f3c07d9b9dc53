(* What an export calls where the standard has nothing, or where its targets differ from fbdsim.
   Each starts with its help. `$T` is the type that it is for, and `$Name` another of them or itself. *)

(* Cuts a sum or a product to its type, since the target works in 32 bits until a value is stored. *)
FUNCTION $Wrap : $T
VAR_INPUT IN : $T; END_VAR
$Wrap := IN;
END_FUNCTION

(* IN1 / IN2, or 0 if IN2 is 0. *)
FUNCTION $Quotient : $T
VAR_INPUT IN1 : $T; IN2 : $T; END_VAR
IF IN2 = $ZERO THEN
    $Quotient := $ZERO;
ELSE
    $Quotient := IN1 / IN2;
END_IF;
END_FUNCTION

(* IN1 / IN2, or 0 if IN2 is 0. Dividing the least number by -1 would stop the processor. *)
FUNCTION $SignedQuotient : $T
VAR_INPUT IN1 : $T; IN2 : $T; END_VAR
IF IN2 = 0 OR IN2 = -1 THEN
    $SignedQuotient := IN1 * IN2;
ELSE
    $SignedQuotient := IN1 / IN2;
END_IF;
END_FUNCTION

(* IN1 MOD IN2, or 0 if IN2 is 0. *)
FUNCTION $Remainder : $T
VAR_INPUT IN1 : $T; IN2 : $T; END_VAR
IF IN2 = 0 OR IN2 = $MINUS_ONE THEN
    $Remainder := 0;
ELSE
    $Remainder := IN1 MOD IN2;
END_IF;
END_FUNCTION

(* The exact remainder of IN1 / IN2, with the sign of IN1, or 0 if IN2 is 0. *)
FUNCTION $RealRemainder : LREAL
VAR_INPUT IN1 : LREAL; IN2 : LREAL; END_VAR
VAR rest : LREAL; part : LREAL; END_VAR
rest := ABS(IN1);
part := ABS(IN2);
IF part > 0.0 AND $IsFinite(rest) THEN
    WHILE part * 2.0 <= rest DO
        part := part * 2.0;
    END_WHILE;
    WHILE rest >= ABS(IN2) DO
        IF rest >= part THEN
            rest := rest - part;
        END_IF;
        part := part / 2.0;
    END_WHILE;
    $RealRemainder := SEL(IN1 < 0.0, rest, -rest);
ELSIF IN2 = 0.0 THEN
    $RealRemainder := 0.0;
ELSE
    $RealRemainder := (IN1 - IN1) * IN2;
END_IF;
END_FUNCTION

(* Whether IN is neither infinite nor NaN. *)
FUNCTION $IsFinite : BOOL
VAR_INPUT IN : LREAL; END_VAR
$IsFinite := IN - IN = 0.0;
END_FUNCTION

(* IN, or 0 if it is infinite or NaN. *)
FUNCTION $Finite : $T
VAR_INPUT IN : $T; END_VAR
$Finite := SEL(IN - IN = $ZERO, $ZERO, IN);
END_FUNCTION

(* Infinity with the sign of IN, or NaN for 0. Neither has a literal. *)
FUNCTION $Unbounded : $T
VAR_INPUT IN : $T; END_VAR
VAR huge : $T := 1.0e38; END_VAR
huge := huge * huge * huge;
huge := huge * huge * huge;
$Unbounded := huge * IN;
END_FUNCTION

(* IN as a REAL, or 0 if it is too large for one. *)
FUNCTION $Narrowed : REAL
VAR_INPUT IN : LREAL; END_VAR
IF ABS(IN) / 2.0 >= 1.7014117838986683e38 AND $IsFinite(IN) THEN
    $Narrowed := 0.0;
ELSE
    $Narrowed := LREAL_TO_REAL(IN);
END_IF;
END_FUNCTION

(* The whole number at or below IN. From 2 to the 52nd on, every LREAL is whole. *)
FUNCTION $RoundDown : LREAL
VAR_INPUT IN : LREAL; END_VAR
VAR whole : LREAL; END_VAR
whole := IN;
IF ABS(IN) < 4503599627370496.0 THEN
    whole := LINT_TO_LREAL(LREAL_TO_LINT(IN));
END_IF;
$RoundDown := SEL(whole > IN, whole, whole - 1.0);
END_FUNCTION

(* IN without its fraction. *)
FUNCTION $WholePart : LREAL
VAR_INPUT IN : LREAL; END_VAR
$WholePart := SEL(IN < 0.0, $RoundDown(IN), -$RoundDown(-IN));
END_FUNCTION

(* The nearest value of its type. A half goes to the even number, and NaN gives 0. *)
FUNCTION $Rounded : $T
VAR_INPUT IN : LREAL; END_VAR
VAR whole : LREAL; END_VAR
whole := $RoundDown(IN);
IF IN - whole > 0.5 OR (IN - whole = 0.5 AND $RoundDown(whole / 2.0) <> whole / 2.0) THEN
    whole := whole + 1.0;
END_IF;
IF whole >= $REAL_MOST THEN
    $Rounded := $MOST;
ELSIF whole > $REAL_LEAST THEN
    $Rounded := LREAL_TO_$T(whole);
ELSIF whole <= $REAL_LEAST THEN
    $Rounded := $LEAST;
ELSE
    $Rounded := 0;
END_IF;
END_FUNCTION

(* A time in microseconds. *)
FUNCTION $Microseconds : LINT
VAR_INPUT IN : TIME; END_VAR
$Microseconds := LREAL_TO_LINT(TIME_TO_LREAL(IN) * $UNIT);
END_FUNCTION

(* A time from microseconds. Half a nanosecond is added, since the target may cut off and not round. *)
FUNCTION $FromMicroseconds : TIME
VAR_INPUT IN : LINT; END_VAR
$FromMicroseconds := LREAL_TO_TIME((LINT_TO_LREAL(IN) + SEL(IN < 0, LREAL#0.0005, LREAL#-0.0005)) / $UNIT);
END_FUNCTION

(* SHL that gives 0 for an N below 0, or of the width or more. *)
FUNCTION $ShiftLeft : $T
VAR_INPUT IN : $T; N : LINT; END_VAR
IF N >= 0 AND N < $WIDTH THEN
    $ShiftLeft := SHL(IN, N);
ELSE
    $ShiftLeft := $ZERO;
END_IF;
END_FUNCTION

(* SHR that gives 0 for an N below 0, or of the width or more. *)
FUNCTION $ShiftRight : $T
VAR_INPUT IN : $T; N : LINT; END_VAR
IF N >= 0 AND N < $WIDTH THEN
    $ShiftRight := SHR(IN, N);
ELSE
    $ShiftRight := $ZERO;
END_IF;
END_FUNCTION

(* ROL by any N. *)
FUNCTION $RotateLeft : $T
VAR_INPUT IN : $T; N : LINT; END_VAR
VAR turn : LINT; END_VAR
turn := (N MOD $WIDTH + $WIDTH) MOD $WIDTH;
$RotateLeft := $ShiftLeft(IN, turn) OR $ShiftRight(IN, $WIDTH - turn);
END_FUNCTION

(* ROR by any N. *)
FUNCTION $RotateRight : $T
VAR_INPUT IN : $T; N : LINT; END_VAR
$RotateRight := $RotateLeft(IN, -(N MOD $WIDTH));
END_FUNCTION

(* SEL for an enumeration. *)
FUNCTION $Choose : $T
VAR_INPUT G : BOOL; IN0 : $T; IN1 : $T; END_VAR
IF G THEN
    $Choose := IN1;
ELSE
    $Choose := IN0;
END_IF;
END_FUNCTION

(* MUX that gives the first value of the type for a K out of range. *)
FUNCTION $ChooseAmong : $T
VAR_INPUT K : LINT; $INPUTS END_VAR
CASE K OF
$CHOICES
ELSE
    $ChooseAmong := $ZERO;
END_CASE;
END_FUNCTION

(* Where a value stands in its enumeration, counted from 0. *)
FUNCTION $Position : INT
VAR_INPUT IN : $T; END_VAR
CASE IN OF
$POSITIONS
END_CASE;
END_FUNCTION

(* Whether an AND is bad: a good FALSE makes it good. *)
FUNCTION $AndIsBad : BOOL
VAR_INPUT IN1 : BOOL; BAD1 : BOOL; IN2 : BOOL; BAD2 : BOOL; END_VAR
$AndIsBad := (BAD1 OR BAD2) AND (IN1 OR BAD1) AND (IN2 OR BAD2);
END_FUNCTION

(* Whether an OR is bad: a good TRUE makes it good. *)
FUNCTION $OrIsBad : BOOL
VAR_INPUT IN1 : BOOL; BAD1 : BOOL; IN2 : BOOL; BAD2 : BOOL; END_VAR
$OrIsBad := (BAD1 OR BAD2) AND (NOT IN1 OR BAD1) AND (NOT IN2 OR BAD2);
END_FUNCTION

(* TON that follows a change of PT at once, and takes no scan for a PT of 0. *)
FUNCTION_BLOCK $OnDelay
VAR_INPUT IN : BOOL; PT : TIME; END_VAR
VAR_OUTPUT Q : BOOL; ET : TIME; END_VAR
VAR watch : TON; END_VAR
watch(IN := IN, PT := $FOREVER);
Q := IN AND watch.ET >= PT;
ET := SEL(IN, T#0s, MIN(watch.ET, PT));
END_FUNCTION_BLOCK

(* TOF that follows a change of PT at once, and takes no scan for a PT of 0. *)
FUNCTION_BLOCK $OffDelay
VAR_INPUT IN : BOOL; PT : TIME; END_VAR
VAR_OUTPUT Q : BOOL; ET : TIME; END_VAR
VAR watch : TON; has_been_on : BOOL; END_VAR
watch(IN := NOT IN, PT := $FOREVER);
has_been_on := has_been_on OR IN;
Q := IN OR (Q AND watch.ET < PT);
ET := SEL(has_been_on AND NOT IN, T#0s, MIN(watch.ET, PT));
END_FUNCTION_BLOCK

(* TP that follows a change of PT at once, and gives no pulse for a PT of 0. *)
FUNCTION_BLOCK $Pulse
VAR_INPUT IN : BOOL; PT : TIME; END_VAR
VAR_OUTPUT Q : BOOL; ET : TIME; END_VAR
VAR watch : TON; edge : R_TRIG; END_VAR
edge(CLK := IN);
IF NOT Q THEN
    watch(IN := FALSE, PT := $FOREVER);
END_IF;
watch(IN := TRUE, PT := $FOREVER);
Q := (edge.Q OR Q) AND watch.ET < PT;
ET := SEL(Q, SEL(IN, T#0s, PT), watch.ET);
END_FUNCTION_BLOCK

(* CTU that counts on past PV. *)
FUNCTION_BLOCK $UpCounter
VAR_INPUT CU : BOOL; R : BOOL; PV : $T; END_VAR
VAR_OUTPUT Q : BOOL; CV : $T; END_VAR
VAR counter : $COUNTER; END_VAR
counter(CU := CU, R := R, PV := $MOST, CV => CV);
Q := CV >= PV;
END_FUNCTION_BLOCK
