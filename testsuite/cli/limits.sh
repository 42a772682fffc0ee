# What aotc says of input past the limits of docs/limits.md.
# shellcheck shell=bash disable=SC2154

source "$root/testsuite/excess.sh"

# is_refused EXCESS TEXT...
is_refused() {
    local options=()
    "excess_$1"
    refuses excess.dll -o out "${options[@]}"
    says "${@:2}"
}

test_limits_on_nesting() {
    is_refused base_types excess.dll "too many base types"
    is_refused fields excess.dll "nests too deeply"
    is_refused signature excess.dll "a signature" "nests too deeply"
    is_refused finally_copies excess.dll Main "exception handlers are too many"
    is_refused marshalled_structs excess.dll abs "nests too deeply"
}

test_limits_on_nesting_hold_in_any_order() {
    is_refused base_types_in_order excess.dll "too many base types"
    is_refused fields_in_order excess.dll S1001 "nest too deeply"
    is_refused interfaces_in_order excess.dll "too many interfaces"
}

test_many_errors_are_the_same_at_any_thread_count() {
    excess_errors
    refuses excess.dll -o out -j 1
    says "and more errors"
    local alone=$said
    refuses excess.dll -o out -j 8
    same "$said" "$alone"
}

test_limits_on_size() {
    is_refused rank excess.dll "impossible rank"
    is_refused type_size excess.dll "S is too large"
    is_refused references excess.dll "S holds too many references"
    is_refused field_count excess.dll "S19 has too many fields"
    is_refused zipped_profile zipped.mibc "too large"
}

# The program recurses only twice, so it never gets to the methods that throw.
test_limits_on_generic_expansion() {
    local shape
    for shape in depth width branches; do
        "excess_generic_$shape"
        exits 0 "$aotc" build excess.dll -o out
        says "warning: excess.dll" "will throw if it is called" "generic recursion"
        prints "" ./out
    done
}
