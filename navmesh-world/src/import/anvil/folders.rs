//! Where a save keeps its region files.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::coords::MAX_XZ;
use crate::error::OpenError;

/// The x and z in a name like `r.-1.0.mca`.
pub(in crate::import) fn region_coords(path: &Path) -> Option<(i32, i32)> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
    Some((x.parse().ok()?, z.parse().ok()?)).filter(|&at| within_world(at))
}

pub(super) fn within_world((x, z): (i32, i32)) -> bool {
    let range = -MAX_XZ >> 9..=MAX_XZ >> 9;
    range.contains(&x) && range.contains(&z)
}

/// A folder's region files, sorted.
pub(super) fn region_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = children(folder)?;
    // `r.0.0.mca` and `R.0.0.MCA` name one region, and the last in order stands for it.
    let mut taken = FxHashSet::default();
    files.reverse();
    files.retain(|path| region_coords(path).is_some_and(|at| taken.insert(at)));
    files.reverse();
    Ok(files)
}

/// The region folder that a folder stands for (a save's overworld, if it has one), and the save's others.
pub(super) fn locate(folder: &Path) -> Result<(PathBuf, Vec<PathBuf>), OpenError> {
    let inside = children(folder).map_err(|error| OpenError::Io { path: folder.into(), error })?;
    let usual = ["dimensions/minecraft/overworld/region", "region", "DIM-1/region", "DIM1/region"];
    let mut candidates = vec![folder.to_owned()];
    candidates.extend(usual.map(|place| folder.join(place)));
    for namespace in children(&folder.join("dimensions")).unwrap_or_default() {
        let dimensions = children(&namespace).unwrap_or_default().into_iter().map(|path| path.join("region"));
        candidates.extend(dimensions.filter(|path| *path != folder.join(usual[0])));
    }
    let has_regions = |path: &&PathBuf| region_files(path).is_ok_and(|files| !files.is_empty());
    let mut filled = candidates.iter().filter(has_regions).cloned();
    if let Some(first) = filled.next() {
        return Ok((first, filled.collect()));
    }
    let empty = candidates.iter().find(|path| path.ends_with("region") && path.is_dir());
    let contents = empty.map_or(inside, |region| children(region).unwrap_or_default());
    let holds = |ending: &str| contents.iter().any(|path| path.to_string_lossy().ends_with(ending));
    let reason = if holds(".mcr") {
        super::Unreadable::Legacy.to_string()
    } else if holds(".linear") {
        "its regions are in the Linear format: convert them to .mca with LinearRegionFileFormatTools".into()
    } else if let Some(region) = empty {
        return Ok((region.clone(), Vec::new()));
    } else if holds("levelname.txt") || holds(".ldb") || folder.join("db").is_dir() {
        crate::import::BEDROCK.into()
    } else if holds("world.mt") {
        "this is a Luanti world, whose blocks only the game knows: send its chunks over HTTP".into()
    } else {
        "this folder has no region files (r.X.Z.mca), nor a region folder with any".into()
    };
    Err(OpenError::Unsupported { path: folder.into(), reason })
}

fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
