//! Reads `serve --world`: the files to serve, and the name of each.

use std::path::{Path, PathBuf};

use crate::error::{Failure, excerpt};

#[derive(Debug, PartialEq)]
pub struct NamedFile {
    pub name: String,
    pub path: PathBuf,
}

/// One value may hold several worlds, with commas between, as the variable must. A comma that no `NAME=` follows
/// is part of a path.
pub fn named_files(values: &[String]) -> Result<Vec<NamedFile>, Failure> {
    let mut given: Vec<(Option<&str>, String)> = Vec::new();
    for value in values.iter().filter(|value| !value.is_empty()) {
        for (index, piece) in value.split(',').enumerate() {
            match (piece.split_once('=').filter(|(name, _)| !name.contains(['/', '\\'])), given.last_mut()) {
                (Some((name, path)), _) => given.push((Some(name.trim()), path.into())),
                (None, Some((_, path))) if index > 0 => path.extend([",", piece]),
                (None, _) => given.push((None, piece.into())),
            }
        }
    }
    let mut files: Vec<NamedFile> = Vec::new();
    for (name, path) in given {
        let unnamed = || format!("--world {} has no name of its own: give NAME=PATH", excerpt(&path));
        let name = name.map(String::from).or_else(|| own_name(path.as_ref())).ok_or_else(unnamed)?;
        if files.iter().any(|earlier| earlier.name == name) {
            return Err(format!("--world names {} twice: give each its own NAME=PATH", excerpt(&name)).into());
        }
        files.push(NamedFile { name, path: path.into() });
    }
    Ok(files)
}

/// A folder's name, or a file's without its extension.
fn own_name(path: &Path) -> Option<String> {
    // `.` and `..` have a name only once they are resolved.
    let path = if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().ok()? };
    let name = path.file_name()?.to_str()?;
    if path.is_dir() {
        return Some(name.into());
    }
    Some(Path::new(name.strip_suffix(".gz").unwrap_or(name)).file_stem()?.to_str()?.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str, path: &str) -> NamedFile {
        NamedFile { name: name.into(), path: path.into() }
    }

    #[test]
    fn a_comma_parts_worlds_only_before_a_name() {
        let files = named_files(&["a=/saves/Home, sweet home,b=x.map".into(), "c=/d/k=v".into()]).unwrap();
        assert_eq!(files, [file("a", "/saves/Home, sweet home"), file("b", "x.map"), file("c", "/d/k=v")]);
        assert!(named_files(&["a=x,a=y".into()]).is_err());
    }

    #[test]
    fn a_path_alone_is_named_after_its_folder_or_file() {
        let root = tempfile::tempdir().unwrap();
        let save = root.path().join("Home 1.21");
        std::fs::create_dir_all(save.join("region")).unwrap();
        for path in [format!("{}/", save.display()), format!("{}/region/..", save.display())] {
            assert_eq!(named_files(std::slice::from_ref(&path)).unwrap(), [file("Home 1.21", &path)]);
        }
        let files = named_files(&["maps/arena.schem.gz,b=x.map".into(), "demo".into()]).unwrap();
        assert_eq!(files, [file("arena", "maps/arena.schem.gz"), file("b", "x.map"), file("demo", "demo")]);
        assert!(named_files(&["a/x.map".into(), "b/x.vox".into()]).is_err());
    }
}
