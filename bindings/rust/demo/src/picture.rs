//! Reading the photograph, and writing the before-and-after picture.

use std::io::Cursor;
use std::path::Path;
use std::{fs, process};

use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits, Rgb, RgbImage,
    imageops,
};

use crate::Result;

/// The pipeline needs about 60 bytes for each.
const MAX_PIXELS: u64 = 128_000_000;
const MARGIN: u32 = 24;
const BACKGROUND: Rgb<u8> = Rgb([235, 235, 235]);

/// Whether a JPEG's end marker follows its headers, which may hold a thumbnail with its own.
/// The decoder would fill in what is missing without a word.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    const START_OF_IMAGE: u8 = 0xD8;
    const END_OF_IMAGE: u8 = 0xD9;
    const START_OF_SCAN: u8 = 0xDA;
    loop {
        let skipped = match *bytes {
            [] => return false,
            [0xFF, START_OF_SCAN, ..] => {
                return bytes.windows(2).any(|w| w == [0xFF, END_OF_IMAGE]);
            }
            [0xFF, 0xFF | START_OF_IMAGE, ..] => 1,
            [0xFF, _, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
        bytes = bytes.get(skipped..).unwrap_or_default();
    }
}

fn decode(path: &Path) -> Result<DynamicImage> {
    let bytes = fs::read(path)?;
    let format = match image::guess_format(&bytes) {
        Ok(ImageFormat::Jpeg) if !jpeg_is_whole(&bytes) => return Err("it is cut short".into()),
        Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png)) => format,
        _ => return Err("it is neither a JPEG nor a PNG file".into()),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("{width} x {height} is over the limit of {MAX_PIXELS} pixels").into());
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Any JPEG or PNG as upright RGB, with white behind what is transparent.
pub fn load(path: &Path) -> Result<RgbImage> {
    let image = decode(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let image = image.into_rgba8();
    Ok(RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image[(x, y)].0.map(u32::from);
        Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
    }))
}

/// Refuses a bad destination before any work is done.
pub fn check_destination(input: &Path, output: &Path) -> Result<()> {
    let refuse = |cause| Err(format!("cannot write {}: {cause}", output.display()).into());
    if !matches!(
        ImageFormat::from_path(output),
        Ok(ImageFormat::Jpeg | ImageFormat::Png)
    ) {
        return refuse("its name must end in .png or .jpg");
    }
    match (fs::canonicalize(input), fs::canonicalize(output)) {
        (Ok(input), Ok(output)) if input == output => refuse("it is the input"),
        _ => Ok(()),
    }
}

/// Replaces the file only once the new one is whole.
fn save(image: &RgbImage, path: &Path) -> ImageResult<()> {
    let mut bytes = Vec::new();
    image.write_to(&mut Cursor::new(&mut bytes), ImageFormat::from_path(path)?)?;
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let partial = path.with_extension(format!("{}.partial", process::id()));
    let written = fs::write(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    Ok(written.inspect_err(|_| drop(fs::remove_file(&partial)))?)
}

pub fn save_side_by_side(before: &RgbImage, after: &RgbImage, path: &Path) -> Result<()> {
    let width = before.width() + after.width() + 3 * MARGIN;
    let height = before.height().max(after.height()) + 2 * MARGIN;
    let mut canvas = RgbImage::from_pixel(width, height, BACKGROUND);
    for (image, left) in [(before, MARGIN), (after, before.width() + 2 * MARGIN)] {
        let top = (height - image.height()) / 2;
        imageops::replace(&mut canvas, image, left.into(), top.into());
    }
    Ok(save(&canvas, path).map_err(|cause| format!("cannot write {}: {cause}", path.display()))?)
}
