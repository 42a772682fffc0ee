// `.tail` calls of awkward signatures, each too deep for the stack unless it stays constant, with collections on the way.
module Program

open System
open System.Threading

[<Struct>]
type Big = { Name: string; A: int64; B: float; C: int64; Items: int list; D: byte }

let depth = 600_000
let collect n = if n % 50_000 = 0 then GC.Collect(2, GCCollectionMode.Forced, true, true)

// A struct that travels by address, as argument and as result.
let rec grow n (big: Big) : Big =
    collect n
    if n = 0 then big else rename (n - 1) { big with A = big.A + 1L; Items = [ n ] }
and rename n (big: Big) : Big = grow n { big with Name = string (big.Items.Head % 7); B = big.B + 0.5 }

// Only the result is large.
let rec up n (sum: int64) : Big = if n = 0 then { Name = "up"; A = sum; B = 0.0; C = 0L; Items = []; D = 1uy } else down (n - 1) (sum + 2L)
and down n (sum: int64) : Big = up n (sum - 1L)

// Narrow, wide and wider still in one chain, without a result.
let mutable reached = ""
let rec narrow n : unit = if n = 0 then reached <- reached + "end" else wide (n - 1) 1 2 3 4 5 6 7 8y 0.5f (string n)
and wide n a b c d e f g (h: sbyte) (x: float32) (text: string) : unit =
    collect n
    let big = { Name = text; A = int64 (a + b + c + d + e + f + g); B = float x; C = int64 h; Items = [ n ]; D = 9uy }
    if n % 3 = 0 then wider big big big big n else narrow n
and wider (p: Big) (q: Big) (r: Big) (s: Big) n : unit =
    if n = 0 then reached <- String.Join(" ", p.Name, q.A, r.B, s.C, s.Items.Head, s.D, "")
    narrow n

// Virtual and interface calls, with more numbers than there are registers.
type IStep =
    abstract Step: IStep * int * float * float * float * float * float * float * float * float * float -> float

[<Struct>]
type Rotate(bias: float) =
    interface IStep with
        member _.Step(next, n, a, b, c, d, e, f, g, h, i) = if n = 0 then a + 10.0 * i else next.Step(next, n - 1, b, c, d, e, f, g, h, i, a + bias)

type Hop(other: IStep) =
    interface IStep with
        member this.Step(_, n, a, b, c, d, e, f, g, h, i) = if n = 0 then a - i else (this :> IStep).Step(other, n - 1, i, a, b, c, d, e, f, g, h)

// A chain that starts others, of which some throw.
let rec outer n a b c d e f g : int =
    if n = 0 then a + b + c + d + e + f + g
    else
        let inner = try failing (n % 5) n 0 0 0 0 0 0 with :? InvalidOperationException -> 1
        again (n - 1) ((a + inner) % 1000) b c d e f g
and again n a b c d e f g : int = outer n b c d e f g a
and failing k n a b c d e f : int =
    if k > 0 then retry (k - 1) n (a + 1) b c d e f
    elif n % 1000 = 3 then invalidOp "failed"
    else a + b + c
and retry k n a b c d e f : int = failing k n b c a d e f

// Through a delegate.
let mutable viaDelegate: Func<int, int, int> = null
let countDown n total = if n = 0 then total else viaDelegate.Invoke(n - 1, total + 1)

// A chain without a loop or a call must still let a collection start.
type Spinner() =
    [<VolatileField>]
    let mutable stop = false
    member _.Stop() = stop <- true
    abstract Spin: Spinner -> bool
    default this.Spin other = stop || other.Spin this

type Other() =
    inherit Spinner()
    override this.Spin other = other.Spin this

[<EntryPoint>]
let main _ =
    let big = grow depth { Name = ""; A = 0L; B = 0.0; C = -5L; Items = []; D = 200uy }
    Console.WriteLine(String.Join(" ", "by address:", big.Name, big.A, big.B, big.C, big.Items.Head, big.D))
    Console.WriteLine("large result: " + string (up depth 0L).A)
    narrow depth
    Console.WriteLine("mixed widths: " + reached)
    for step in [ Rotate 0.25 :> IStep; Hop(Rotate 1.0) ] do
        Console.WriteLine("virtual: " + string (step.Step(step, depth + 4, 1, 2, 3, 4, 5, 6, 7, 8, 9)))
    Console.WriteLine("nested: " + string (outer depth 0 0 0 0 0 0 0))
    viaDelegate <- Func<_, _, _>(fun n total -> countDown n total)
    Console.WriteLine("delegate: " + string (countDown depth 0))

    let spinner = Spinner()
    let thread = Thread(fun () -> spinner.Spin(Other()) |> ignore)
    thread.Start()
    for _ in 1..5 do
        Thread.Sleep 5
        GC.Collect()
    spinner.Stop()
    thread.Join()
    Console.WriteLine "collected while spinning"
    0
