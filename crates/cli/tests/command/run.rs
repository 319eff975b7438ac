use crate::{Folder, LIT, SAXPY};

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Three of the four elements count, and `a` is 2.
fn saxpy() -> Folder {
    let folder = Folder::with(&[("saxpy.comp", SAXPY)]);
    folder.write("x", bytes(&[1.0, 2.0, 3.0, 4.0]));
    folder.write("y", bytes(&[0.5; 4]));
    folder.write("push", bytes(&[2.0, f32::from_bits(3)]));
    folder
}

const BOUND: &str = "run saxpy.comp --buffer 0.0=x --buffer 0.1=y --push push --save 0.1=out";

fn pixels(folder: &Folder, name: &str) -> Vec<[u8; 4]> {
    image::load_from_memory(&folder.read(name)).unwrap().into_rgba8().pixels().map(|pixel| pixel.0).collect()
}

#[test]
fn a_dispatch_gives_the_same_on_every_device_and_from_its_code_object() {
    let folder = saxpy();
    folder.output("compile saxpy.comp -o saxpy.elf");
    let shaders = ["", "--gpu ir", "--gpu gfx1030 --wave 32 --abi vulkan"].map(|device| format!("{BOUND} {device}"));
    let object = "run saxpy.elf --buffer 0=x --buffer 2=y --buffer 4=push --save 2=out".to_owned();
    for command in shaders.into_iter().chain([object]) {
        folder.write("out", "");
        folder.output(&command);
        assert_eq!(folder.read("out"), bytes(&[2.5, 4.5, 6.5, 0.5]), "{command}");
    }
}

#[test]
fn a_trace_follows_one_invocation() {
    let folder = saxpy();
    let traces = [2, 3].map(|invocation| folder.output(&format!("{BOUND} --trace {invocation}")));
    let result = format!("{:08x}", 6.5f32.to_bits());
    assert!(traces[0].contains(&result) && !traces[1].contains(&result), "{traces:?}");
}

#[test]
fn a_run_that_lacks_something_names_it_and_writes_nothing() {
    let folder = saxpy();
    let faults = [
        (BOUND.replace("--buffer 0.0=x", ""), 1, "no buffer is bound at 0.0"),
        (BOUND.replace("--buffer 0.0=x", "--gpu ir"), 1, "no buffer is bound at 0.0"),
        (BOUND.replace("--push push", ""), 1, "8 bytes of push constants"),
        (BOUND.replace("0.0=x", "0.7=x"), 1, "no shader declares a resource at 0.7"),
        (BOUND.replace("--buffer 0.1=y", ""), 2, "--save 0.1 needs"),
        (format!("{BOUND} --step-limit 3"), 1, "still running after 3 instructions"),
    ];
    for (command, code, message) in faults {
        let outcome = folder.run(&command);
        assert!(outcome.code == code && outcome.stderr.contains(message), "{command}: {outcome:?}");
        assert!(!folder.path("out").exists());
    }
}

const GRADIENT: &str = "#version 450
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 colour;
    layout(constant_id = 1) const float blue = 0.0;
    void main() { colour = vec4(uv, blue, 1.0); }";

#[test]
fn a_lone_fragment_shader_covers_the_picture() {
    let folder = Folder::with(&[("gradient.frag", GRADIENT)]);
    for gpu in ["gfx1100", "gfx1030", "ir"] {
        folder.output(&format!("run gradient.frag --size 2x2 --spec 1=1 -o out.png --gpu {gpu}"));
        let expected = [[64, 64, 255, 255], [191, 64, 255, 255], [64, 191, 255, 255], [191, 191, 255, 255]];
        assert_eq!(pixels(&folder, "out.png"), expected, "{gpu}");
    }
}

#[test]
fn a_mesh_is_drawn_with_its_texture() {
    let folder = Folder::with(&[("lit.wgsl", LIT), ("gradient.frag", GRADIENT)]);
    folder.output("run gradient.frag --size 2x2 -o albedo.png");
    // It covers the left pixel of two, faces the light, and samples the top right texel.
    let corners = [[-2.0, -2.0], [0.0, 0.0], [-2.0, 2.0]].map(|[x, y]| [x, y, 0.5, 0.0, 0.0, 1.0, 0.75, 0.25]);
    folder.write("mesh", bytes(corners.as_flattened()));
    let identity = (0..16).map(|index| if index % 5 == 0 { 1.0 } else { 0.0 });
    folder.write("scene", bytes(&identity.chain([0.0, 0.0, 0.9, 0.0]).collect::<Vec<_>>()));
    for gpu in ["gfx1100", "ir"] {
        let resources = "--vertices mesh --buffer 0.0=scene --image 0.1=albedo.png";
        folder.output(&format!("run lit.wgsl --size 2x1 {resources} -o out.png --gpu {gpu}"));
        assert_eq!(pixels(&folder, "out.png"), [[191, 64, 0, 255], [0; 4]], "{gpu}");
    }
}
