//! Scripts on a host that only records what it is asked.

use super::*;
use crate::{Resource, Work};

#[derive(Default)]
struct Recorder {
    jobs: Vec<(Job, Option<u32>)>,
}

impl Host for Recorder {
    fn translate(&mut self, source: &Source, _: Stage) -> Result<Vec<u8>> {
        Ok(source.bytes.clone())
    }

    fn assemble(&mut self, text: &str, _: &str) -> Result<Vec<u8>> {
        Ok(text.into())
    }

    fn run(&mut self, job: &Job, subgroup_size: Option<u32>, _: &mut Memory) -> Result<()> {
        self.jobs.push((job.clone(), subgroup_size));
        Ok(())
    }
}

fn failures(body: &str) -> Vec<String> {
    let report = run(&format!("#!amber\n{body}"), Path::new("t"), &mut Recorder::default());
    report.failures().map(ToString::to_string).collect()
}

#[test]
fn a_failed_expectation_says_what_differed_and_where() {
    let script = "BUFFER a DATA_TYPE vec3<int16> DATA 1 2 3\r\n4 5 -6 END # two elements\r\n\
        EXPECT a IDX 4 EQ 3 4 \\\r\n 5 -6\r\n\
        EXPECT a IDX 4 EQ 3 7 5\r\n\
        EXPECT a IDX 12 GT -6\r\n\
        BUFFER b DATA_TYPE vec3<int16> SIZE 2 SERIES_FROM 1 INC_BY 1\r\n\
        EXPECT a EQ_BUFFER b\r\n\
        COPY b TO a\r\n\
        EXPECT a EQ_BUFFER b";
    let expected = [
        "t:6: a differs in 1 of 3 values: at byte 8, expected 7, found 4",
        "t:7: a differs in 1 of 1 values: at byte 12, expected more than -6, found -6",
        "t:9: a differs in 1 of 6 values: at byte 12, b has 6, found -6",
    ];
    assert_eq!(failures(script), expected);
}

#[test]
fn tolerances_are_absolute_or_relative() {
    let holds =
        |check: &str| failures(&format!("BUFFER f DATA_TYPE float DATA 100 nan END\nEXPECT f IDX {check}")).is_empty();
    let good = ["0 EQ 100", "0 TOLERANCE 2 EQ 102", "0 TOLERANCE 2% EQ 102", "0 NE 100.1", "4 EQ nan"];
    let bad =
        ["0 EQ 100.001", "0 TOLERANCE 1 EQ 102", "0 TOLERANCE 1% EQ 102", "0 TOLERANCE 1% EQ inf", "4 EQ 0", "4 LE 0"];
    assert_eq!((good.map(holds), bad.map(holds)), ([true; 5], [false; 6]));
}

#[test]
fn pixels_are_compared_as_red_green_blue() {
    let script = "BUFFER c FORMAT B8G8R8A8_UNORM\n\
        PIPELINE graphics p\nBIND BUFFER c AS color LOCATION 0\nFRAMEBUFFER_SIZE 2 1\nEND\n\
        CLEAR_COLOR p 10 20 30 40\nCLEAR p\n\
        EXPECT c IDX 0 EQ 30 20 10 40\n\
        EXPECT c IDX 0 0 SIZE 2 1 EQ_RGBA 10 20 30 40\n\
        EXPECT c IDX 1 0 SIZE 1 1 EQ_RGB 10 21 30";
    assert_eq!(
        failures(script),
        ["t:11: c differs in 1 of 1 pixels: at (1, 0), expected [10, 21, 30], found [10, 20, 30]"]
    );
}

#[test]
fn a_pipeline_becomes_a_job() {
    let script = "#!amber\nSHADER compute s GLSL\n#version 450\nline 4\nEND\n\
        BUFFER a DATA_TYPE uint32 SIZE 128 FILL 0\n\
        PIPELINE compute p\nATTACH s SPECIALIZE 3 AS float 1.0\nSUBGROUP s\nREQUIRED_SIZE MIN\nEND\n\
        BIND BUFFER a AS storage_dynamic DESCRIPTOR_SET 1 BINDING 2 OFFSET 256\nEND\n\
        REPEAT 2\nRUN p 1 2 3\nEND";
    let mut host = Recorder::default();
    assert_eq!(run(script, Path::new("t"), &mut host).failures().next(), None);
    let [(job, Some(32)), _] = &host.jobs[..] else { panic!("{:?}", host.jobs) };
    let Work::Dispatch { shader, groups: [1, 2, 3] } = &job.work else { panic!("{job:?}") };
    assert_eq!(
        (&shader.spirv[..], &shader.constants[..]),
        (&b"#version 450\n\n\nline 4\n"[..], &[(3, 0x3f80_0000)][..])
    );
    let binding = &job.bindings[0];
    assert!(
        matches!((binding.set, binding.binding, binding.elements[0]), (1, 2, Resource::StorageBuffer(span)) if span.size == 256)
    );
}

#[test]
fn a_bad_script_stops_at_its_line() {
    for (script, message) in [
        ("\nEXPECT a IDX 0 EQ 1", "t:3: no buffer is called a"),
        ("SHADER compute s GLSL\nvoid main() {}\n", "t:2: this block has no END"),
        ("SHADER miss s GLSL", "t:2: miss shaders are not supported"),
        ("BUFFER a DATA_TYPE double SIZE 4000000000 FILL 0", "t:2: the buffer is larger than the limit of 256 MiB"),
        ("BUFFER a DATA_TYPE int32 DATA 1,5 END", "t:2: expected a 32-bit integer, found `1,5`"),
        ("BUFFER a DATA_TYPE int32 DATA 1 END\nEXPECT a IDX 0 EQ 1 2", "t:3: byte 4 is past the end of a, which has 4"),
    ] {
        assert_eq!(failures(script), [message]);
    }
}
