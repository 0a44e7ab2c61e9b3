//! Random numbers from the operating system, for ids that must differ between calls, runs and replicas.

pub fn random_u64() -> u64 {
    getrandom::u64().expect("the operating system gives random numbers")
}
