# Programs that go far past the limits of docs/limits.md. The cli suite checks what aotc says of them, and
# bench/refusals measures what that costs. Each excess_* function leaves excess.dll here, and may add to `options`.
# shellcheck shell=bash disable=SC2154,SC2016

# repeat COUNT TEXT: prints the text that often. In it, # is the number, from 1, and @ the one before.
repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN {
        pieces = split(text, piece, /[#@]/)
        for (n = 1; n <= count; n++) {
            at = 0
            for (i = 1; i <= pieces; i++) {
                at += length(piece[i]) + 1
                mark = substr(text, at, 1)
                printf "%s%s", piece[i], mark == "#" ? n : mark == "@" ? n - 1 : "\n"
            }
        }
    }'
}

# il_program MAIN: assembles the declarations on standard input, with an entry point that has that body.
il_program() {
    {
        echo '#include "harness.inc"'
        echo '.assembly excess {}'
        cat
        echo ".method static void Main() { .entrypoint $1 ret }"
    } >excess.il
    cp "$root/testsuite/programs/il/harness.inc" .
    assemble excess.il >/dev/null
}

keep='call void [System.Runtime]System.GC::KeepAlive(object)'
print='call void [System.Console]System.Console::WriteLine(object)'

classes() { echo '.class C0 extends OBJECT {}' && repeat "$1" '.class C# extends C@ {}'; }

# structs COUNT FIELD_TYPE: each holds the one before.
structs() {
    echo ".class sequential sealed S0 extends VALUE { .field public $2 f }"
    repeat "$1" '.class sequential sealed S# extends VALUE { .field public valuetype S@ f }'
}

excess_base_types() { classes 20000 | il_program "ldc.i4.1 newarr C20000 $print"; }

# Each is met after its base, so that no one step goes deep.
excess_base_types_in_order() { classes 20000 | il_program "$(repeat 20000 "ldc.i4.1 newarr C# $print")"; }

excess_fields() { structs 20000 object | il_program "ldc.i4.1 newarr S20000 $print"; }

excess_fields_in_order() { structs 20000 object | il_program "$(repeat 20000 "ldc.i4.1 newarr S# $print")"; }

# Each method meets the same fault, at the end of a long way.
excess_errors() {
    { structs 2500 object && repeat 20000 '.method static void M#() { sizeof S2500 pop ret }'; } |
        il_program "$(repeat 20000 'call void M#()')"
}

excess_interfaces_in_order() {
    { echo '.class interface abstract I0 {}' && repeat 2500 '.class interface abstract I# implements I@ {}'; } |
        il_program "$(repeat 2500 "ldc.i4.1 newarr I# $print")"
}

excess_signature() { il_program "ldnull castclass int32$(repeat 5000 '[]') $print" </dev/null; }

excess_rank() { il_program "ldtoken int32[$(repeat 99 ,)] box [System.Runtime]System.RuntimeTypeHandle $print" </dev/null; }

# big_struct DECLARATIONS: of S, of which the program makes an array.
big_struct() { il_program "ldc.i4.1 newarr S $print" <<<"$1"; }

excess_type_size() { big_struct '.class sequential sealed S extends VALUE { .size 2000000000 }'; }

excess_references() {
    big_struct '.class sequential sealed S extends VALUE {
        .custom instance void [System.Runtime]System.Runtime.CompilerServices.InlineArrayAttribute::.ctor(int32) = {int32(100000000)}
        .field object f }'
}

# Each is a union of two of the one before, so they are all of one size.
excess_field_count() {
    big_struct ".class sealed S0 extends VALUE { .field int32 f } .class sealed S extends VALUE { .field valuetype S99 f }
        $(repeat 99 '.class explicit sealed S# extends VALUE { .field [0] valuetype S@ f .field [0] valuetype S@ g }')"
}

excess_finally_copies() {
    il_program "$(repeat 40 '.try { FAIL leave E# } finally {') FAIL $(repeat 40 'endfinally } E#:' | tac)" </dev/null
}

excess_marshalled_structs() {
    {
        structs 500 bool
        echo '.method static pinvokeimpl("libc") void abs(valuetype S500) preservesig {}'
    } | il_program '.locals init (valuetype S500) ldloc.0 call void abs(valuetype S500)'
}

excess_json() {
    il_program "" </dev/null
    repeat 1000000 '[' >excess.runtimeconfig.json
}

excess_zipped_profile() {
    il_program "" </dev/null
    dotnet "$(il_of "$root/testsuite/cli/make_mibc.cs")" 0
    local directory
    directory=$(grep -obUaP 'PK\x01\x02' zipped.mibc | tail -1)
    printf '\377\377\377\77' | dd of=zipped.mibc bs=1 seek=$((${directory%%:*} + 24)) conv=notrunc status=none # its size
    options+=(--profile zipped.mibc)
}

# generic_recursion ARGUMENT...: F<T> calls F with each of these for T.
generic_recursion() {
    local argument calls=
    for argument in "$@"; do calls+=" ldarg.0 ldc.i4.1 sub call void F<$argument>(int32)"; done
    il_program 'ldc.i4.2 call void F<int32>(int32)' <<END
.class sealed Box<T> extends VALUE {}
.class sealed Pair<T, U> extends VALUE {}
.method static void F<T>(int32) { ldarg.0 brfalse done ldc.i4.1 newarr !!T $keep $calls done: ret }
END
}

excess_generic_depth() { generic_recursion 'valuetype Box<!!T>'; }
excess_generic_width() { generic_recursion 'valuetype Pair<!!T, !!T>'; }
excess_generic_branches() { generic_recursion 'valuetype Box<!!T>' '!!T[]' 'valuetype Pair<!!T, int32>' 'valuetype Pair<int8, !!T>'; }
