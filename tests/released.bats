#!/usr/bin/env bats
# Images and profiles that released versions made of tests/firmware/launcher, whose source fixes
# these counts. Add a folder when a format changes, and never remake one.

setup() {
    load launcher/helpers
    cd "$BATS_TEST_TMPDIR" || return
}

# released VERSION MODE
released() {
    cp "$ROOT/tests/released/$1/$2.profile" bareprof.out
    calls "$ROOT/tests/released/$1/$2.elf" SystemInit main work odd even
}

@test "profiles of 0.1.0 open" {
    [ "$(released 0.1.0 count)" = "1 1 10 5 5" ]
    [ "$(released 0.1.0 cover)" = "1 1 1 1 1" ]
}
