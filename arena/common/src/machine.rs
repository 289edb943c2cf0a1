//! What the arena needs to know of the machine that it runs on.

/// The physical cores that this process may use, given its affinity and its cgroup.
pub fn cores() -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    allowed.min(num_cpus::get_physical()).max(1)
}

/// The processor's name and a comma, or nothing if the system does not say.
pub fn processor() -> String {
    if cfg!(target_os = "macos") {
        let mut sysctl = std::process::Command::new("/usr/sbin/sysctl");
        let answer = sysctl.args(["-n", "machdep.cpu.brand_string"]).output();
        return named_by_sysctl(&answer.map(|answer| answer.stdout).unwrap_or_default());
    }
    named_by_cpuinfo(&std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default())
}

fn named_by_sysctl(answer: &[u8]) -> String {
    match String::from_utf8_lossy(answer).trim() {
        "" => String::new(),
        name => format!("{name}, "),
    }
}

fn named_by_cpuinfo(info: &str) -> String {
    let field = |name| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    // Virtual machines often give one model name to several generations.
    match (field("model name"), field("cpu family").zip(field("model")), field("CPU part")) {
        (Some(name), Some((family, model)), _) => {
            format!("{name} (family {family}, model {model}), ")
        }
        (_, _, Some(part)) => format!("CPU part {part}, "),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processors_are_told_apart() {
        assert_eq!(named_by_sysctl(b"Apple M1 Pro\n"), "Apple M1 Pro, ");
        assert_eq!(named_by_sysctl(b""), "");
        let x86 = "cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC\n";
        assert_eq!(named_by_cpuinfo(x86), "AMD EPYC (family 25, model 1), ");
        assert_eq!(named_by_cpuinfo("CPU part\t: 0xd0c\n"), "CPU part 0xd0c, ");
    }
}
