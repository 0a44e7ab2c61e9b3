//! SIGKILL at random moments under writes.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::ledger::{Ledger, StopOnDrop};
use crate::server::Server;

const KILLS: usize = 60;
const WORLDS: [&str; 2] = ["w", "other"];

#[test]
fn every_acknowledged_write_survives_and_none_is_half_applied() {
    let folder = tempfile::tempdir().unwrap();
    // Checkpoints are frequent, so that some kills fall within one.
    let start = || Server::start(&["--data", folder.path().to_str().unwrap(), "--checkpoint-after", "1KiB"]);
    let mut server = start();
    let describe = |server: &Server, world| server.get(&format!("/v1/worlds/{world}")).ok();
    let epochs = WORLDS.map(|world| {
        server.put(&format!("/v1/worlds/{world}"), json!({"missingChunks": "air"})).ok()["epoch"].clone()
    });
    let mut ledgers = WORLDS.map(|world| [0, 1].map(|writer| Ledger::new(world, writer)));
    let mut random = rand_pcg::Pcg32::seed_from_u64(5);

    for kill in 1..=KILLS {
        let (address, stop) = (server.address.clone(), AtomicBool::new(false));
        assert!(ledgers[0][0].write(&address), "{}", server.log());
        std::thread::scope(|scope| {
            let _stop = StopOnDrop(&stop);
            for ledger in ledgers.as_flattened_mut() {
                scope.spawn(|| ledger.write_until(&address, &stop));
            }
            std::thread::sleep(Duration::from_micros(random.random_range(0..100_000)));
            drop(server);
        });
        server = start();
        for ((world, epoch), ledgers) in WORLDS.into_iter().zip(&epochs).zip(&mut ledgers) {
            let audit = |ledger: &mut Ledger| {
                ledger.audit(&server.address, if kill % 20 == 0 { 0 } else { ledger.audited() }, 0)
            };
            let there: usize = ledgers.iter_mut().map(audit).sum();
            let now = describe(&server, world);
            assert_eq!((&now["epoch"], &now["revision"]), (epoch, &json!(1 + there)), "after kill {kill}");
        }
    }
    let all = ledgers.as_flattened();
    let acknowledged: usize = all.iter().map(|ledger| ledger.acknowledged().count()).sum();
    let cut_off = all.iter().map(|ledger| ledger.writes.len()).sum::<usize>() - acknowledged;
    println!("{KILLS} kills, {acknowledged} writes acknowledged, {cut_off} cut off");
    assert!(cut_off > 0, "no kill met a write");
}
