//! The demo as a user runs it.

use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs};

use image::{GrayImage, ImageBuffer, Luma, Rgb, RgbImage, Rgba, RgbaImage, imageops};

const MARGIN: u32 = 24;

/// A folder to run the demo in.
struct Folder(PathBuf);

impl Folder {
    fn new(test: &str) -> Self {
        let path = env::temp_dir().join(format!("millrace-demo-{}-{test}", process::id()));
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    /// What the demo printed, or its error.
    fn run(&self, input: &str, output: &str) -> Result<String, String> {
        // The demo lies beside this program once both are copied, and a folder up under Cargo.
        let tests = env::current_exe().unwrap();
        let mut places = tests
            .ancestors()
            .skip(1)
            .map(|folder| folder.join("millrace-demo"));
        let demo = places
            .find(|path| path.is_file())
            .expect("the demo is built");
        let ran = Command::new(demo)
            .args([input, output])
            .current_dir(&self.0)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        match ran.status.code() {
            Some(0) => Ok(text(ran.stdout)),
            Some(1) => Err(text(ran.stderr)),
            _ => panic!("{}: {}", ran.status, text(ran.stderr)),
        }
    }

    /// The right half of the picture, for an input of this width.
    fn after(&self, input: &str, width: u32) -> RgbImage {
        self.run(input, "new/picture.png").unwrap();
        let picture = image::open(self.0.join("new/picture.png"))
            .unwrap()
            .into_rgb8();
        let left = width + 2 * MARGIN;
        let (width, height) = (
            picture.width() - left - MARGIN,
            picture.height() - 2 * MARGIN,
        );
        imageops::crop_imm(&picture, left, MARGIN, width, height).to_image()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[test]
fn a_dull_ramp_is_rotated_enlarged_and_equalised() {
    let folder = Folder::new("ramp");
    let ramp = GrayImage::from_fn(200, 140, |x, _| Luma([100 + (x / 5) as u8]));
    ramp.save(folder.0.join("grey ramp.png")).unwrap();
    let after = folder.after("grey ramp.png", 200);
    assert_eq!(after.dimensions(), (400, 280));

    let level = |x, y| i32::from(after[(x, y)][0]);
    assert!(level(20, 140) < 32 && level(380, 140) > 224);
    assert!((level(200, 140) - 128).abs() < 12);
    // The lines of one level lean by 12 degrees: 17 across for 80 down.
    assert!((level(200 + 17, 140 + 80) - level(200 - 17, 140 - 80)).abs() < 8);
    assert!((level(200, 140 + 80) - level(200, 140 - 80)).abs() > 16);
    assert_eq!(level(0, 0), 0);
}

#[test]
fn the_table_has_every_family() {
    let folder = Folder::new("table");
    RgbImage::from_pixel(30, 20, Rgb([200, 100, 50]))
        .save(folder.0.join("a.jpg"))
        .unwrap();
    let printed = folder.run("a.jpg", "b.jpg").unwrap();
    let device = if millrace::cuda_device_count().is_ok() {
        "cuda:0"
    } else {
        "cpu"
    };
    for op in ["permute", "grid_sample", "resize", "histogram", "scan"] {
        let line = printed.lines().find(|line| line.starts_with(op)).unwrap();
        assert!(line.contains(device) && line.contains(" us "), "{line}");
    }
    assert_eq!(printed.contains("on the CPU, because"), device == "cpu");
}

#[test]
fn transparency_shows_as_white_and_colours_keep_their_order() {
    let folder = Folder::new("rgba");
    let image = RgbaImage::from_fn(128, 128, |x, _| {
        Rgba([90, 60, 30, if x < 64 { 0 } else { 255 }])
    });
    image.save(folder.0.join("a.png")).unwrap();
    let after = folder.after("a.png", 128);
    let (Rgb(clear), Rgb([red, green, blue])) = (after[(64, 128)], after[(192, 128)]);
    assert_eq!(clear, [clear[0]; 3]);
    assert!(clear[0] > red && red > green && green > blue);
}

#[test]
fn tiny_thin_black_and_deep_images_work() {
    let folder = Folder::new("odd");
    for (size, level, expected) in [
        ((1, 1), 30_000_u16, (256, 256)),
        ((2, 3), 0, (171, 256)),
        ((3000, 1), 65_535, (6000, 2)),
        ((1, 3000), 9_000, (2, 6000)),
    ] {
        ImageBuffer::from_pixel(size.0, size.1, Luma([level]))
            .save(folder.0.join("a.png"))
            .unwrap();
        let after = folder.after("a.png", size.0);
        assert_eq!(after.dimensions(), expected);
        assert_eq!(after.iter().all(|&level| level == 0), level == 0);
    }
}

#[test]
fn bad_files_are_named_and_nothing_is_written() {
    let folder = Folder::new("bad");
    let noise = RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y * 37) as u8, x as u8, y as u8]));
    for (whole, cut) in [("whole.png", "cut.png"), ("whole.jpg", "cut.jpg")] {
        noise.save(folder.0.join(whole)).unwrap();
        let bytes = fs::read(folder.0.join(whole)).unwrap();
        fs::write(folder.0.join(cut), &bytes[..bytes.len() / 2]).unwrap();
    }
    fs::write(folder.0.join("empty.jpg"), "").unwrap();
    fs::write(folder.0.join("notes.txt"), "no picture").unwrap();

    for input in [
        "missing.png",
        "cut.png",
        "cut.jpg",
        "empty.jpg",
        "notes.txt",
        ".",
    ] {
        let error = folder.run(input, "out.png").expect_err(input);
        assert!(
            error.starts_with(&format!("error: cannot read {input}: ")),
            "{error}"
        );
        assert!(!folder.0.join("out.png").exists());
    }
    for output in ["out.gif", "./whole.png", "notes.txt/out.png"] {
        let error = folder.run("whole.png", output).expect_err(output);
        assert!(
            error.starts_with(&format!("error: cannot write {output}: ")),
            "{error}"
        );
    }
}

#[test]
fn a_failed_write_keeps_the_old_picture_and_a_link_keeps_the_input() {
    let folder = Folder::new("kept");
    let path = |name| folder.0.join(name);
    // Three times this width is more than a JPEG can hold.
    GrayImage::new(22_000, 1).save(path("wide.png")).unwrap();
    fs::write(path("old.jpg"), "old").unwrap();
    folder.run("wide.png", "old.jpg").unwrap_err();
    assert_eq!(fs::read(path("old.jpg")).unwrap(), b"old");

    GrayImage::new(2, 2).save(path("small.png")).unwrap();
    fs::create_dir(path("folder.png")).unwrap();
    folder.run("small.png", "folder.png").unwrap_err();
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);

    fs::hard_link(path("small.png"), path("link.png")).unwrap();
    folder.run("small.png", "link.png").unwrap();
    assert_eq!(image::image_dimensions(path("small.png")).unwrap(), (2, 2));
}
