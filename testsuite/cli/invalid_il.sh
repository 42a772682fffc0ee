# Well-formed assemblies that say something impossible.
# shellcheck shell=bash disable=SC2154

source "$root/testsuite/excess.sh"

# is_invalid MAIN TEXT
is_invalid() {
    il_program "$1 pop" <<'END'
.class interface abstract Face<T> {}
.class Box<T> extends OBJECT { .field public static int32 count }
.class OpenBase extends Box {}
.class OpenFace extends OBJECT implements class Face<!0> {}
.method static int32 F<T>() { ldc.i4.0 ret }
END
    refuses excess.dll -o out
    says excess.dll "$2"
}

test_generics_without_their_arguments() {
    is_invalid 'call int32 F<[1]>()' "lacks its type arguments"
    is_invalid 'ldsfld int32 Box::count' "lacks its type arguments"
    is_invalid 'call int32 F<class Box[]>()' "lacks its type arguments"
    is_invalid 'ldc.i4.1 newarr OpenBase dup call void [System.Runtime]System.GC::KeepAlive(object)' "lacks type arguments"
}

test_generic_parameters_that_nothing_declares() {
    is_invalid 'ldtoken !!0' "does not have"
    is_invalid 'ldtoken method int32 F<!!0>()' "does not have"
    is_invalid 'ldtoken field int32 class Box<!0>::count' "does not have"
    is_invalid '.try { FAIL leave end } catch !!0 { pop leave end } end: ldnull' "does not have"
    is_invalid 'ldc.i4.1 newarr OpenFace dup call void [System.Runtime]System.GC::KeepAlive(object)' "lacks type arguments"
}

test_operands_that_do_not_fit() {
    is_invalid 'ldc.r8 1 ldnull ceq' "one floating-point operand"
    is_invalid 'jmp int32 F<int32>() ldnull' "another signature"
    is_invalid 'newobj instance string OBJECT::ToString()' "no constructor"
}

test_arrays_of_what_cannot_be_on_the_heap() {
    is_invalid 'ldc.i4.1 newarr int32&' "no array of"
    is_invalid 'ldc.i4.1 newarr typedref' "no array of"
}

test_errors_name_the_file_and_the_method_once() {
    is_invalid '.emitbyte 0xA6 ldnull' "error: excess.dll: the body of <Module>::Main() has an unknown opcode"
    is_invalid "$(printf '.emitbyte %s ' 0x28 0xFF 0xFF 0 0x0A) ldnull" "error: excess.dll: <Module>::Main(): the token 0x0a00ffff"
}
