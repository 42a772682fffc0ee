# For the suites whose cases are shell functions. Each *.sh file beside a suite's `run` holds the cases of one subject,
# as test_* functions. Those named test_slow_* run only when FULL=1.
# shellcheck shell=bash

# exits STATUS COMMAND...: runs the command, for at most `patience` seconds, and leaves what it printed in `said`.
exits() {
    local status=0
    said=$(timeout --foreground "${patience:-300}" "${@:2}" 2>&1) || status=$?
    ((status == $1)) || die "${*:2}" "exited with status $status, not $1:" "$said"
}

says() {
    local text
    (($#)) || die "nothing is expected of:" "$said"
    for text in "$@"; do [[ $said == *"$text"* ]] || die "expected \"$text\" in:" "$said"; done
}

lacks() {
    local text
    for text in "$@"; do [[ $said != *"$text"* ]] || die "did not expect \"$text\" in:" "$said"; done
}

same() { [[ $1 == "$2" ]] || die "expected:" "$2" "but got:" "$1"; }

# prints TEXT COMMAND...: the command must also succeed, which `same "$(COMMAND)" TEXT` would not notice.
prints() {
    exits 0 "${@:2}"
    same "$said" "$1"
}

subjects=("$(dirname "$(realpath "$0")")"/*.sh)
# shellcheck source=/dev/null
for subject in "${subjects[@]}"; do source "$subject"; done

list_cases() {
    local twice
    twice=$(grep -ohE '^\w+\(\) ' "$0" "${subjects[@]}" | sort | uniq -d)
    [[ ! $twice ]] || die "defined twice, so that one hides the other:" "$twice"
    compgen -A function test_ | sed 's/^test_//' | if [[ ${FULL:-} ]]; then cat; else grep -v ^slow_; fi
}
