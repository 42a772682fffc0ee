# The installed tree, the Debian package, and a build from a clone.
# shellcheck shell=bash disable=SC2154

# does_its_job PREFIX: compiles and runs a program, far from the checkout and with nothing of it in the environment.
does_its_job() (
    local away probe
    probe=$(il_of "$root/testsuite/cli/probe.cs")
    away=$(mktemp -d)
    trap 'rm -r "$away"' EXIT
    cp "${probe%.dll}".* "$away"
    cd "$away" || return
    exits 0 "$1/bin/aotc" build probe.dll -o probe -O0 --train "record log trained"
    same "$(./probe) $(cat log)" "hello trained"
)

test_installed_tree_names_no_other_place() {
    exits 1 grep -rlI -e "$root" -e /installed/first "$prefix"
    exits 0 llvm-readelf-19 -d "$prefix/bin/aotc" && lacks "$root"
    MANPATH=$prefix/share/man exits 0 man aotc && says "--train"
    same "$(cat "$prefix/share/bash-completion/completions/aotc")" "$(aotc completion bash)"
    same "$(cat "$prefix/share/zsh/site-functions/_aotc")" "$(aotc completion zsh)"
}

test_debian_package() {
    ln -s "$root/build" build
    example installation.md "As a Debian package" | grep -v aotc | type_commands
    exits 0 dpkg-deb --field packages/*.deb Depends
    says libllvm19 libxml2 libminizip1 libmimalloc2.0 libzstd1 "libc6 (" libc6-dev libgcc-12-dev
    dpkg-deb --extract packages/*.deb unpacked
    same "$(cd unpacked && echo * usr/share/aotc/* usr/share/zsh/*/*)" \
        "usr usr/share/aotc/msbuild usr/share/aotc/nuget usr/share/aotc/toolchains usr/share/zsh/vendor-completions/_aotc"
    does_its_job "$PWD/unpacked/usr"
}

# This one changes the system, and takes the package away again.
test_slow_debian_package_installed() {
    local sudo=sudo
    if ((EUID == 0)); then sudo="env"; fi
    ! dpkg-query --status aotc &>/dev/null || die "aotc is installed already, and this test would remove it"
    # shellcheck disable=SC2064
    trap "$sudo dpkg --purge aotc >/dev/null" EXIT
    export PATH=${PATH#*:}
    ln -s "$root/build" build
    example installation.md "As a Debian package" | sed "s/sudo/$sudo/" | type_commands
    does_its_job /usr
    mkdir program && cd program || return
    prefix=/usr follow cmake.md "A program"
}

# The clone has what is committed, and its build is a clean one.
test_slow_build_from_a_clone() {
    example installation.md "From source" | sed "s|URL|'file://$root'|; s|/opt/aotc|'$PWD/opt'|" | patience=3600 type_commands
    rm -rf aotc
    does_its_job "$PWD/opt"
}
