# The help, the man page and the shells' completion, each held against the real command line.
# shellcheck shell=bash disable=SC2154

long_options() { "$aotc" "$@" --help | grep -oP '^  \K--[a-z-]+'; }

test_help_and_version() {
    exits 0 "$aotc" --help && says build Examples:
    exits 0 "$aotc" build --help && says --train --cpu Examples: "aotc build app.csproj -o app"
    exits 0 "$aotc" --version && says "$pack_version"
}

test_examples_are_good_usage() {
    local example count=0
    mkdir empty
    while read -r example; do
        said=$(cd empty && xargs "$aotc" <<<"${example#aotc }" 2>&1) || true
        [[ $said != *usage:* ]] || die "$example" "$said"
        ((++count))
    done < <("$aotc" manual | MANWIDTH=200 man -l - | sed -n 's/^ \{12,\}\(aotc [^|]*\)$/\1/p')
    ((count > 10)) || die "only $count examples"
}

test_man_page_has_every_option() {
    local options
    "$aotc" manual >aotc.1
    prints "" groff -man -ww -z aotc.1
    mapfile -t options < <(long_options build && long_options replay && long_options profile merge)
    ((${#options[@]} > 30)) || die "the help lists only: ${options[*]}"
    exits 0 env MANWIDTH=200 man -l aotc.1
    says "aotc build INPUT -o OUT [options]" --train "${options[@]}"
}

# bash_completes WORD...: what bash offers for the last word.
bash_completes() {
    # shellcheck disable=SC2016
    bash -c 'source <("$0" completion bash); compopt() { echo "$2"; }
        COMP_WORDS=(aotc "$@") COMP_CWORD=$#; _aotc; printf "%s\n" "${COMPREPLY[@]}"' "$aotc" "$@"
}

test_bash_completion() {
    same "$(bash_completes bu)" build
    same "$(bash_completes profile "")" $'show\nmerge'
    same "$(bash_completes build app.dll --target linux-)" $'linux-x64\nlinux-arm64'
    same "$(bash_completes build -O)" $'-O0\n-O2\n-Os'
    same "$(bash_completes build --profile "")" default
    same "$(bash_completes build --sysroot "")" dirnames
    same "$(bash_completes build -- | grep -vx -e --help | sort)" "$(long_options build | sort)"
}

test_zsh_completion() {
    mkdir functions
    "$aotc" completion zsh >functions/_aotc
    # Completion runs only in the line editor, so this types into one.
    # shellcheck disable=SC2016
    exits 0 zsh -fc 'zmodload zsh/zpty && zpty shell zsh -fi
        zpty -w shell "fpath+=\$PWD/functions; autoload compinit; compinit -uD; aotc() { print -r -- \"<\$*>\" }"
        zpty -w shell "$1" && zpty -w shell "$2" && zpty -w shell exit
        zpty -r shell' zsh $'aotc bu\tapp.d\t--targ\tw\t' $'aotc prof\tme\t--wei\t'
    says "<build app.dll --target=win-x64>" "<profile merge --weighted"
}
