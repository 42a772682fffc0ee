// Control flow and calls that C# never emits.
#include "harness.inc"
.assembly flow_and_calls { }

.class sealed Wide extends VALUE
{
  .field public int64 a .field public object b .field public float64 c .field public int32 d .field public int64 e .field public int8 f

  .method public static valuetype Wide Of(int32 x)
  {
    .locals init (valuetype Wide w)
    ldloca 0 ldarg.0 conv.i8 stfld int64 Wide::a  ldloca 0 ldarg.0 box int32 stfld object Wide::b  ldloca 0 ldc.i8 100 stfld int64 Wide::e  ldloc.0 ret
  }
  .method public instance int64 Sum() { ldarg.0 ldfld int64 Wide::a ldarg.0 ldfld object Wide::b unbox.any int32 conv.i8 add ldarg.0 ldfld int64 Wide::e add ret }
  .method public instance int64 JumpToSum() { jmp instance int64 Wide::Sum() }
}

.class Base extends OBJECT
{
  .method public specialname rtspecialname instance void .ctor() { jmp instance void OBJECT::.ctor() }
  .method public virtual instance int64 Step(int32 n, int64 sum) { ldarg.2 ret }
  .method public instance int64 IgnoresThis() { ldc.i8 77 ret }
}

.class Derived extends Base
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void Base::.ctor() ret }
  .method public virtual instance int64 Step(int32 n, int64 sum)
  {
    ldarg.1 brtrue More  jmp instance int64 Base::Step(int32, int64)
    More: ldarg.0 ldarg.1 ldc.i4.1 sub ldarg.2 ldc.i8 2 add ldarg.0 ldvirtftn instance int64 Base::Step(int32, int64)
    tail. calli instance int64(int32, int64) ret
  }
}

// It overrides under another name, and privately.
.class Renamed extends Base
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void Base::.ctor() ret }
  .method private virtual newslot instance int64 Other(int32 n, int64 sum) { .override Base::Step  ldc.i8 -3 ret }
}

.method static int64 OutsideAnyClass(int32 x) { ldsfld int32 counter ldarg.0 add dup stsfld int32 counter conv.i8 ret }
.field static int32 counter

.class abstract sealed Program extends OBJECT
{
  .method static int64 IrreducibleLoop(int32 x)
  {
    .locals init (int32 n, int32[] items)
    ldc.i4.7 newarr int32 stloc.1
    ldarg.0 switch (A, B) br C
    A: ldloc.1 ldloc.0 ldc.i4.1 stelem.i4 ldc.i4.1 MARK
    B: ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4.6 bge Done ldc.i4.2 MARK ldloc.0 ldc.i4.1 and brtrue A
    C: ldloc.1 ldloc.0 ldelem.i4 ldc.i4.3 add MARK ldloc.0 ldarg.0 blt B br A
    Done: MARKS ret
  }

  // A sum, an object, a pointer into an array and a struct stay on the stack round a loop that collects.
  .method static int64 StackRoundLoop(int32 x)
  {
    .locals init (valuetype Wide w, int64 sum)
    ldarg.0 box int32  ldc.i4.3 newarr int64 ldc.i4.2 ldelema int64  ldarg.0 call valuetype Wide Wide::Of(int32)  ldc.i8 1
    Top: COLLECT ldc.i8 3 mul ldarg.0 ldc.i4.1 sub dup starg x ldc.i4.0 bgt Top
    stloc.1 stloc.0 dup ldloca 0 call instance int64 Wide::Sum() stind.i8 ldind.i8 ldloc.1 add stloc.1 unbox.any int32 conv.i8 ldloc.1 add ret
  }

  .method static int64 StackSwapsAtJoin(int32 x)
  {
    .locals init (int64 a, int64 b)
    ldc.i8 1 ldc.i8 2
    Top: ldarg.0 brfalse Done stloc.0 stloc.1 ldloc.0 ldloc.1 ldarg.0 ldc.i4.1 sub starg x br Top
    Done: ldc.i8 10 mul add ret
  }

  .method static int64 StackAcrossSwitch(int32 x)
  {
    ldc.i8 40 ldarg.0 ldarg.0 switch (Twice, Join, Twice) neg br Join
    Twice: ldc.i4.7 add
    Join: conv.i8 add ret
  }

  // What is on the stack is a copy, which a later store to the variable leaves alone.
  .method static int64 StackHoldsCopies(int32 x)
  {
    .locals init (valuetype Wide w, valuetype Wide v)
    ldarg.0 call valuetype Wide Wide::Of(int32) stloc.0
    ldarg.0 conv.i8 ldloc.0 dup  ldloca 0 ldc.i8 9000 stfld int64 Wide::a  ldc.i4.8 starg x
    stloc.1 ldloca 1 ldc.i8 500 stfld int64 Wide::a  ldfld int64 Wide::a add ldloca 1 call instance int64 Wide::Sum() add ret
  }

  .method static int64 TypesMeetAtJoin(int32 x)
  {
    ldarg.0 brtrue Wider ldc.i4.m1 br Join  Wider: ldc.i8 0x500000000 conv.i
    Join: conv.i8 ldarg.0 brtrue Double ldc.r4 0.5 br Floats  Double: ldc.r8 1e10
    Floats: ldc.r8 4 mul conv.i8 add ldarg.0 brtrue Made ldnull br Objects  Made: ldstr "text"
    Objects: ldnull cgt.un conv.i8 add ret
  }

  .method static int64 Faults(int32 x)
  {
    .try {
      .try { .try { ldc.i4.1 MARK ldarg.0 brfalse Quiet FAIL Quiet: leave Inner } fault { ldc.i4.2 MARK COLLECT ldarg.0 ldc.i4.5 bne.un End ldnull throw End: endfault }
        Inner: ldc.i4.3 MARK leave Done
      } fault { ldc.i4.4 MARK endfault }
    } filter { isinst [System.Runtime]System.NullReferenceException ldnull cgt.un dup ldc.i4.5 add MARK endfilter } { pop ldc.i4.7 MARK leave Done }
    catch OBJECT { pop ldc.i4.8 MARK leave Done }
    Done: MARKS ret
  }

  // The handler comes before its try, and goes back to the start of it.
  .method static int64 HandlerFirst(int32 x)
  {
    br Start
    Handler: pop ldc.i4.2 MARK ldarg.0 ldc.i4.2 sub starg x leave Start
    Start: ldc.i4.1 MARK ldarg.0 ldc.i4.0 ble Out FAIL  Out: leave Done
    Done: MARKS ret
    .try Start to Done catch EXCEPTION handler Handler to Start
  }

  // A catch may go back into the middle of its own try, as Visual Basic's `Resume` does.
  .method static int64 CatchResumesTry(int32 x)
  {
    .try { ldc.i4.1 MARK ldarg.0 brfalse Middle FAIL  Middle: ldc.i4.2 MARK ldarg.0 ldc.i4.2 blt Out FAIL  Out: leave Done }
    catch EXCEPTION { pop ldc.i4.3 MARK ldarg.0 ldc.i4.2 sub starg x leave Middle }
    Done: MARKS ret
  }

  .method static int64 LeaveEmptiesStack(int32 x)
  {
    ldc.i4.1 ldstr "dropped" leave Try
    Try: .try { ldc.i8 5 ldarg.0 brtrue Second leave Done  Second: ldc.i4.1 MARK ldnull leave Done }
    finally { ldc.i4.2 MARK ldarg.0 brtrue Other endfinally  Other: ldc.i4.3 MARK ldc.r8 1 endfinally }
    Done: MARKS ret
  }

  .method static int64 Twice(int32 x) { ldarg.0 conv.i8 ldc.i8 2 mul ret }
  .method static int64 JumpPassesChangedArgument(int32 x) { ldarga x ldarg.0 ldc.i4.s 20 add stind.i4 jmp int64 Program::Twice(int32) }

  .method static int64 Ping(int32 n, int64 sum) { ldarg.0 brtrue More ldarg.1 ret  More: ldarg.0 ldc.i4.1 sub starg n jmp int64 Program::Pong(int32, int64) }
  .method static int64 Pong(int32 n, int64 sum) noinlining { ldarg.1 ldc.i8 3 add starg sum jmp int64 Program::Ping(int32, int64) }
  .method static int64 JumpsInConstantStack(int32 x) { ldarg.0 ldc.i4 400000 mul ldc.i8 0 call int64 Program::Ping(int32, int64) ret }

  .method static valuetype Wide Many(int32 n, valuetype Wide w, float64 a, int8 b, int64 c, object d, int64 e, int64 f, int64 g, int64 h, int64 i, float32 j) noinlining
  {
    ldarg.0 brfalse Done
    ldarg.0 ldc.i4.1 sub starg n  ldarga w ldarg.1 ldfld int64 Wide::a ldarg i add stfld int64 Wide::a
    jmp valuetype Wide Program::Turn(int32, valuetype Wide, float64, int8, int64, object, int64, int64, int64, int64, int64, float32)
    Done: COLLECT ldarga w ldarg a ldarg j add conv.i8 ldarg b conv.i8 add ldarg d unbox.any int32 conv.i8 add stfld int64 Wide::e ldarg.1 ret
  }
  .method static valuetype Wide Turn(int32 n, valuetype Wide w, float64 a, int8 b, int64 c, object d, int64 e, int64 f, int64 g, int64 h, int64 i, float32 j) noinlining
  {
    .maxstack 13
    ldarg n ldarg w ldarg a ldarg b ldarg e ldarg d ldarg f ldarg g ldarg h ldarg i ldarg c ldarg j
    ldftn valuetype Wide Program::Many(int32, valuetype Wide, float64, int8, int64, object, int64, int64, int64, int64, int64, float32)
    tail. calli valuetype Wide(int32, valuetype Wide, float64, int8, int64, object, int64, int64, int64, int64, int64, float32) ret
  }
  .method static int64 JumpAndTailCalliWithStackArguments(int32 x)
  {
    .locals init (valuetype Wide w)
    .maxstack 12
    ldarg.0 ldc.i4 30001 mul ldarg.0 call valuetype Wide Wide::Of(int32) ldc.r8 1.5 ldc.i4 -7 ldc.i8 1 ldc.i4 600 box int32 ldc.i8 2 ldc.i8 3 ldc.i8 4 ldc.i8 5 ldc.i8 6 ldc.r4 2.5
    call valuetype Wide Program::Many(int32, valuetype Wide, float64, int8, int64, object, int64, int64, int64, int64, int64, float32)
    stloc.0 ldloca 0 call instance int64 Wide::JumpToSum() ret
  }

  .method static int64 TailCalliOfVirtual(int32 x)
  {
    newobj instance void Derived::.ctor() ldarg.0 ldc.i4 400000 mul ldc.i8 0 tail. callvirt instance int64 Base::Step(int32, int64) ret
  }

  .method static !!T Same<T>(!!T item) noinlining { ldarg.0 ret }
  .method static int64 CalliOfGeneric(int32 x)
  {
    ldarg.0 conv.i8 ldftn !!0 Program::Same<int64>(!!0) calli int64(int64)
    ldstr "abc" ldftn !!0 Program::Same<string>(!!0) calli string(string) callvirt instance int32 [System.Runtime]System.String::get_Length() conv.i8 add ret
  }

  .method static int64 CalliWithExplicitThis(int32 x)
  {
    .locals init (valuetype Wide w)
    ldarg.0 call valuetype Wide Wide::Of(int32) stloc.0 ldloca 0 ldftn instance int64 Wide::Sum() calli instance int64()
    newobj instance void Renamed::.ctor() dup ldvirtftn instance int64 Base::Step(int32, int64) call int64 Program::StepThrough(class Base, native int) add ret
  }
  .method static int64 StepThrough(class Base target, native int code) { ldarg.0 ldc.i4.0 ldc.i8 0 ldarg.1 calli instance explicit int64(class Base, int32, int64) ret }

  // The callee's small result is cut before the caller returns it.
  .method static int8 Small(int32 x) noinlining { ldarg.0 ldc.i4 250 add ret }
  .method static int32 TailCallsSmall(int32 x) noinlining { ldarg.0 tail. call int8 Program::Small(int32) ret }
  .method static int64 TailCallWidensResult(int32 x) { ldarg.0 call int32 Program::TailCallsSmall(int32) conv.i8 ret }

  .method static int64 CallTakesNullThis(int32 x)
  {
    ldnull ldarg.0 brtrue Checked call instance int64 Base::IgnoresThis() ret  Checked: callvirt instance int64 Base::IgnoresThis() ret
  }

  .method static int64 GlobalMembers(int32 x) { ldarg.0 call int64 OutsideAnyClass(int32) ret }

  .method static void Main()
  {
    .entrypoint
    ldstr "IrreducibleLoop" ldftn int64 Program::IrreducibleLoop(int32) CASE
    ldstr "StackRoundLoop" ldftn int64 Program::StackRoundLoop(int32) CASE
    ldstr "StackSwapsAtJoin" ldftn int64 Program::StackSwapsAtJoin(int32) CASE
    ldstr "StackAcrossSwitch" ldftn int64 Program::StackAcrossSwitch(int32) CASE
    ldstr "StackHoldsCopies" ldftn int64 Program::StackHoldsCopies(int32) CASE
    ldstr "TypesMeetAtJoin" ldftn int64 Program::TypesMeetAtJoin(int32) CASE
    ldstr "Faults" ldftn int64 Program::Faults(int32) CASE
    ldstr "HandlerFirst" ldftn int64 Program::HandlerFirst(int32) CASE
    ldstr "CatchResumesTry" ldftn int64 Program::CatchResumesTry(int32) CASE
    ldstr "LeaveEmptiesStack" ldftn int64 Program::LeaveEmptiesStack(int32) CASE
    ldstr "JumpPassesChangedArgument" ldftn int64 Program::JumpPassesChangedArgument(int32) CASE
    ldstr "JumpsInConstantStack" ldftn int64 Program::JumpsInConstantStack(int32) CASE
    ldstr "JumpAndTailCalliWithStackArguments" ldftn int64 Program::JumpAndTailCalliWithStackArguments(int32) CASE
    ldstr "TailCalliOfVirtual" ldftn int64 Program::TailCalliOfVirtual(int32) CASE
    ldstr "CalliOfGeneric" ldftn int64 Program::CalliOfGeneric(int32) CASE
    ldstr "CalliWithExplicitThis" ldftn int64 Program::CalliWithExplicitThis(int32) CASE
    ldstr "TailCallWidensResult" ldftn int64 Program::TailCallWidensResult(int32) CASE
    ldstr "CallTakesNullThis" ldftn int64 Program::CallTakesNullThis(int32) CASE
    ldstr "GlobalMembers" ldftn int64 Program::GlobalMembers(int32) CASE
    ret
  }
}
