//! Finds the images that an object names.

use leeway_sdk::path::Path;
use leeway_sdk::prelude::*;

/// Found by shape and not by kind, so that a custom resource with a pod template counts too.
const POD_SPECS: [&str; 4] = ["/spec", "/spec/template/spec", "/spec/jobTemplate/spec/template/spec", "/template/spec"];

/// A pod spec's lists, and where their items name an image.
const LISTS: [(&str, &str); 4] = [
    ("/containers", "/image"),
    ("/initContainers", "/image"),
    ("/ephemeralContainers", "/image"),
    ("/volumes", "/image/reference"),
];

/// Each image with its JSON pointer.
pub fn images(object: &Document, extra_paths: &[Path]) -> Result<Vec<(String, String)>> {
    let mut paths = Vec::new();
    for (root, spec) in POD_SPECS.into_iter().filter_map(|root| Some((root, object.get(root)?))) {
        for (list, field) in LISTS {
            paths.extend((0..spec.items(list).len()).map(|index| format!("{root}{list}/{index}{field}")));
        }
    }
    // A Secret's values come masked, and a mask would pass for the name of an image.
    if !extra_paths.is_empty() && object.string("/kind").as_deref() != Some("Secret") {
        let object = object.parse()?;
        paths.extend(extra_paths.iter().flat_map(|path| path.find(&object)));
    }
    Ok(paths.into_iter().filter_map(|path| object.string(&path).map(|image| (path, image))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cron_jobs_containers_and_image_volumes_are_found() {
        let pod = json!({
            "containers": [{"image": "app"}, {"name": "no image"}],
            "initContainers": [{"image": "init"}],
            "volumes": [{"emptyDir": {}}, {"image": {"reference": "model"}}],
        });
        let job = json!({"spec": {"image": "extra", "jobTemplate": {"spec": {"template": {"spec": pod}}}}});
        let found = images(&job.into(), &["/spec/image".to_owned().try_into().unwrap()]).unwrap();
        assert_eq!(found.iter().map(|(_, image)| image).collect::<Vec<_>>(), ["app", "init", "model", "extra"]);
    }
}
