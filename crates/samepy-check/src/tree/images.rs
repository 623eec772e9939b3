//! System images that a Dockerfile or CI job builds on, whose own CMake is old.

use std::ops::Range;

use bstr::ByteSlice;
use samepy_cmake::version::CmakeVersion;

use super::pattern::{Pattern, pattern};
use super::{Language, Source};

/// What names a release, and the CMake that it ships.
const RELEASES: [(&[&str], CmakeVersion); 8] = [
    (&["ubuntu:14.04", "trusty", "centos:7", "centos7"], CmakeVersion::new(2, 8)),
    (&["debian:8", "jessie"], CmakeVersion::new(3, 0)),
    (&["ubuntu:16.04", "ubuntu16.04", "xenial", "kinetic"], CmakeVersion::new(3, 5)),
    (&["debian:9", "stretch"], CmakeVersion::new(3, 7)),
    (&["ubuntu:18.04", "ubuntu18.04", "bionic", "melodic"], CmakeVersion::new(3, 10)),
    (&["debian:10", "buster"], CmakeVersion::new(3, 13)),
    (&["dist: trusty"], CmakeVersion::new(3, 9)),
    (&["dist: xenial", "dist: bionic"], CmakeVersion::new(3, 12)),
];

static IMAGE: Pattern =
    pattern!(r#"(?-u)\b(?:FROM |(?i:image:|container:|dist:|ros_distro[:=])) *["']?[\w./:-]+"#);

static NAMES_CMAKE: Pattern = pattern!(r"(?m-u)(^|\s)cmake(\s|$)");

static FETCHES_CMAKE: Pattern = pattern!(
    r"(?i-u)cmake\.org|kitware|cmake3|cmake[-_]v|(pip3?|conda|snap) .*install .*cmake|backports"
);

impl Source {
    /// Each such image, with its CMake, where the job builds and fetches no other.
    pub fn old_images(&self) -> Vec<(Range<usize>, CmakeVersion)> {
        if self.is_prose() {
            return Vec::new();
        }
        let images: Vec<_> = self.in_code(&IMAGE).collect();
        let ends = images.iter().skip(1).map(|it| it.start).chain([self.bytes.len()]);
        let is_travis = self.file_name().contains("travis");
        // A Travis file has one script for all its jobs.
        let shared = match images.first() {
            Some(first) if !is_travis => &self.bytes[..first.start],
            _ => &self.bytes,
        };
        // Travis's own system often only hosts Docker, or another build.
        let is_ci =
            self.language() == Some(Language::Yaml) && self.path.starts_with('.') && !is_travis;
        let builds = || is_ci || NAMES_CMAKE.is_match(&self.bytes);
        let old = |(image, end): (&Range<usize>, usize)| {
            let (name, job) = (&self.bytes[image.clone()], &self.bytes[image.end..end]);
            let release =
                RELEASES.iter().rfind(|it| it.0.iter().any(|it| name.contains_str(it)))?;
            (builds() && !FETCHES_CMAKE.is_match(job) && !FETCHES_CMAKE.is_match(shared))
                .then(|| (image.clone(), release.1))
        };
        images.iter().zip(ends).filter_map(old).collect()
    }
}
