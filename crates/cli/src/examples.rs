//! The examples at the end of each `--help`.

pub const MAIN: &str = "\
Examples:
  wavesmith compile sky.frag                   # machine code and its cost
  wavesmith stats shaders                      # a table for a whole folder
  wavesmith opt sky.spv -o small.spv           # optimised SPIR-V
  wavesmith help stats                         # a command's options and examples";

pub const COMPILE: &str = "\
Examples:
  wavesmith compile sky.frag --source                          # each source line above its instructions
  wavesmith compile blur.comp --gpu gfx1030 -o blur.elf        # an HSA code object
  wavesmith compile shaders -o out --emit asm                  # a listing for each shader
  wavesmith compile blur.comp -o blur.elf --depfile blur.d     # for Ninja, CMake or Make";

pub const STATS: &str = "\
Examples:
  wavesmith stats shaders --gpu gfx1100 --gpu gfx1030
  wavesmith stats shaders -o base.json                                     # record a baseline
  wavesmith stats shaders --baseline base.json                             # fail if a shader has become worse
  wavesmith stats shaders --baseline base.json --threshold cycles=2%
  wavesmith stats shaders --baseline base.json -o pr.md --html report      # for a pull request, and to browse";

pub const OPT: &str = "\
Examples:
  wavesmith opt sky.spv -o sky.opt.spv
  wavesmith opt shaders -o out -Os --strip-debug
  wavesmith opt mesh.vert --position-only -o depth.spv
  wavesmith opt leaf.vert leaf.frag --link -o out";

pub const SPLIT: &str = "\
Examples:
  wavesmith split scene.frag --coarse fog -o phases        # fog once for each 2x2 block
  wavesmith split leaves.frag -o phases                    # a pixel phase for a shader that runs for each sample
  wavesmith run scene.frag --coarse fog -o split.png       # what that saves, and the error";

pub const RUN: &str = "\
Examples:
  wavesmith run saxpy.comp --groups 4 --buffer 0.0=x.bin --buffer 0.1=y.bin --push a.bin --save 0.1=out.bin
  wavesmith run sky.frag --size 640x480 -o sky.png";

pub const TEST: &str = "\
Examples:
  wavesmith test saxpy.amber
  wavesmith test tests --gpu gfx1030 --wave 32";

pub const COMPLETIONS: &str = "\
Examples:
  wavesmith completions bash > ~/.local/share/bash-completion/completions/wavesmith
  wavesmith completions zsh > ~/.zfunc/_wavesmith
  wavesmith completions fish > ~/.config/fish/completions/wavesmith.fish";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::Command;

    #[test]
    fn every_example_is_a_valid_command() {
        let main = Command::command();
        let texts = main.get_subcommands().chain([&main]).filter_map(|command| command.get_after_help());
        let texts: String = texts.map(|text| format!("{text}\n")).collect();
        let examples: Vec<_> =
            texts.lines().filter(|line| line.starts_with("  wavesmith") && !line.contains(" help ")).collect();
        assert!(examples.len() > 20);
        for example in examples {
            let words = example.split(['#', '>']).next().unwrap().split_whitespace();
            assert_eq!(Command::try_parse_from(words).err().map(|error| error.to_string()), None, "{example}");
        }
    }
}
