//! The database's tables, and each change to them.

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use crate::storage::ids::CheckpointId;
use crate::storage::log::{Checkpoint, FORMAT, Head, LogError, WriteGroup};

pub const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
pub const VERSION_KEY: &str = "format";
/// By the world's name.
pub const HEADS: TableDefinition<&str, &[u8]> = TableDefinition::new("heads");
/// By world and revision: the previous commit's id, its own commit's id and the record.
pub const WRITES: TableDefinition<(&str, u64), (u64, u64, &[u8])> = TableDefinition::new("writes");
/// By checkpoint and index.
pub const PIECES: TableDefinition<(u64, u64), &[u8]> = TableDefinition::new("pieces");

pub fn create(tables: &WriteTransaction) -> Result<(), LogError> {
    tables.open_table(META)?.insert(VERSION_KEY, FORMAT)?;
    tables.open_table(HEADS)?;
    tables.open_table(WRITES)?;
    tables.open_table(PIECES)?;
    Ok(())
}

pub fn heads(
    table: &impl ReadableTable<&'static str, &'static [u8]>,
) -> Result<Vec<(String, Head)>, LogError> {
    let mut heads = Vec::new();
    for row in table.iter()? {
        let (name, head) = row?;
        heads.push((name.value().into(), Head::decode(head.value())?));
    }
    Ok(heads)
}

pub fn head(
    table: &impl ReadableTable<&'static str, &'static [u8]>,
    world: &str,
) -> Result<Option<Head>, LogError> {
    table.get(world)?.map(|head| Head::decode(head.value())).transpose()
}

pub fn append(tables: &WriteTransaction, world: &str, group: &WriteGroup) -> Result<Option<Head>, LogError> {
    let mut heads = tables.open_table(HEADS)?;
    let mut writes = tables.open_table(WRITES)?;
    let Some(mut head) = head(&heads, world)?.filter(|head| head.at == group.after) else { return Ok(None) };
    for record in &group.records {
        head.at.revision += 1;
        writes.insert((world, head.at.revision), (head.at.commit.0, group.commit.0, &record[..]))?;
        head.at.commit = group.commit;
    }
    head.weight += group.weight;
    head.origin = group.origin.clone().unwrap_or(head.origin);
    heads.insert(world, head.encode().as_bytes())?;
    Ok(Some(head))
}

pub fn publish_checkpoint(
    tables: &WriteTransaction,
    world: &str,
    checkpoint: &Checkpoint,
) -> Result<(), LogError> {
    let mut heads = tables.open_table(HEADS)?;
    let Some(mut head) = head(&heads, world)?.filter(|head| head.at.epoch == checkpoint.at.epoch) else {
        return drop_pieces(tables, checkpoint.id);
    };
    if !is_whole(tables, checkpoint)? {
        return drop_pieces(tables, checkpoint.id);
    }
    drop_pieces(tables, head.checkpoint.id)?;
    drop_writes(tables, world, checkpoint.at.revision)?;
    head.checkpoint = checkpoint.clone();
    head.weight = 0;
    heads.insert(world, head.encode().as_bytes())?;
    Ok(())
}

pub fn begin_epoch(tables: &WriteTransaction, world: &str, head: &Head) -> Result<bool, LogError> {
    if !is_whole(tables, &head.checkpoint)? {
        return drop_pieces(tables, head.checkpoint.id).map(|()| false);
    }
    delete_world(tables, world)?;
    tables.open_table(HEADS)?.insert(world, head.encode().as_bytes())?;
    Ok(true)
}

pub fn delete_world(tables: &WriteTransaction, world: &str) -> Result<(), LogError> {
    if let Some(head) = tables.open_table(HEADS)?.remove(world)? {
        drop_pieces(tables, Head::decode(head.value())?.checkpoint.id)?;
    }
    drop_writes(tables, world, u64::MAX)
}

/// A crash or a full disk leaves pieces that no head names.
pub fn drop_unfinished_checkpoints(tables: &WriteTransaction) -> Result<(), LogError> {
    let named: Vec<_> =
        heads(&tables.open_table(HEADS)?)?.iter().map(|(_, head)| head.checkpoint.id).collect();
    let mut after = Some(0);
    while let Some(from) = after {
        let first =
            tables.open_table(PIECES)?.range((from, 0)..)?.next().transpose()?.map(|(key, _)| key.value());
        let Some((id, _)) = first else { break };
        if !named.contains(&CheckpointId(id)) {
            drop_pieces(tables, CheckpointId(id))?;
        }
        after = id.checked_add(1);
    }
    Ok(())
}

/// If the database was opened again while a checkpoint was staged, that has lost its first pieces.
fn is_whole(tables: &WriteTransaction, checkpoint: &Checkpoint) -> Result<bool, LogError> {
    Ok(tables.open_table(PIECES)?.get((checkpoint.id.0, 0))?.is_some())
}

fn drop_pieces(tables: &WriteTransaction, CheckpointId(id): CheckpointId) -> Result<(), LogError> {
    Ok(tables.open_table(PIECES)?.retain_in((id, 0)..=(id, u64::MAX), |_, _| false)?)
}

fn drop_writes(tables: &WriteTransaction, world: &str, last: u64) -> Result<(), LogError> {
    Ok(tables.open_table(WRITES)?.retain_in((world, 0)..=(world, last), |_, _| false)?)
}
