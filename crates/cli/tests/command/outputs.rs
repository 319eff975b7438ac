//! Depfiles, completions, and outputs when things go wrong.

use crate::{Folder, KERNEL, LIT};

#[test]
fn a_depfile_names_every_header_and_the_state() {
    let folder = Folder::with(&[
        ("a.comp", "#version 450\n#include \"my $ #.h\"\n#if 0\n#include \"unused.h\"\n#endif\nvoid main() {}"),
        ("my $ #.h", "#include <deep.h>"),
        ("lib/deep.h", "#define NOTHING"),
        ("unused.h", ""),
        ("state.toml", ""),
        ("b.wgsl", LIT),
    ]);
    let depfile = |arguments: &str| {
        folder.output(&format!("{arguments} -I lib --depfile a.d"));
        String::from_utf8(folder.read("a.d")).unwrap().replace(" \\\n ", "")
    };
    assert_eq!(
        depfile("compile a.comp -o a.elf --state state.toml"),
        "a.elf: a.comp lib/deep.h my\\ $$\\ \\#.h state.toml\n"
    );
    assert_eq!(depfile("opt a.comp -o a.spv"), "a.spv: a.comp lib/deep.h my\\ $$\\ \\#.h\n");
    assert_eq!(depfile("compile b.wgsl -o b.s"), "b.place.s b.shade.s: b.wgsl\n");
    assert!(folder.error("compile b.wgsl -o b.s --depfile b.wgsl").contains("would replace an input"));
    assert_eq!(folder.run("compile b.wgsl --depfile a.d").code, 2);
}

#[test]
fn completions_know_the_options_and_the_gpus() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::with(&[]).output(&format!("completions {shell}"));
        assert!(script.contains("baseline") && script.contains("gfx1030"), "{shell}");
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_old_files() {
    let folder = Folder::with(&[("a.wgsl", LIT), ("out/real.s", "old")]);
    std::os::unix::fs::symlink("real.s", folder.path("out/link.s")).unwrap();
    for arguments in
        ["compile --entry shade -o out/real.s", "compile --entry shade -o out/link.s", "stats -o out/a.json"]
    {
        // To the program, a limit on the size of files is a disk that fills up.
        let script = format!("ulimit -f 1; exec \"$0\" {arguments} a.wgsl");
        let mut shell = std::process::Command::new("/bin/sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_wavesmith")]).current_dir(&folder.0).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("cannot write out/")
        );
        assert_eq!((folder.list("out"), folder.read("out/real.s")), (vec!["real.s".into()], b"old".into()));
    }
    folder.output("compile a.wgsl --entry shade -o out/link.s");
    assert!(folder.path("out/link.s").is_symlink() && folder.read("out/real.s").len() > 1024);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_only_whole_files() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::with(&[]);
    (0..200).for_each(|n| folder.write(&format!("in/{n}.wgsl"), KERNEL));
    // Nothing ever writes to this last input, so the run cannot end by itself.
    let mut command = folder.command("compile in /dev/stdin -o out -j 1");
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    while !folder.path("out").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    std::process::Command::new("/bin/sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    folder.output("compile in/0.wgsl -o whole.elf");
    let files = folder.list("out");
    assert!(!files.is_empty());
    assert!(
        files
            .iter()
            .all(|name| name.ends_with(".elf") && folder.read(&format!("out/{name}")) == folder.read("whole.elf"))
    );
}

#[test]
fn no_entry_point_is_written_unless_all_can_be() {
    let folder = Folder::with(&[("a.wgsl", LIT), ("out/a.shade.elf/occupied", "")]);
    assert!(folder.error("compile a.wgsl -o out/a.elf").contains("cannot write out/a.shade.elf"));
    assert_eq!(folder.list("out"), ["a.shade.elf/occupied"]);
}
