//! How the public types in a write are stored. They do not implement serde's traits themselves, which would make
//! serde part of the interface, and a new field a silent change of format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::section_data::{Layout, SectionData};
use crate::block::{BlockDefinition, Fluid};
use crate::chunk::MissingChunks;
use crate::snapshot::links::LinkSpec;
use crate::snapshot::parts::{Modifier, Part};

/// A type that is stored as another, plain one: its form.
pub(super) trait Stored {
    type Form: Serialize + DeserializeOwned;

    fn form(&self) -> Self::Form;
    fn of_form(form: Self::Form) -> Self;
}

pub(super) fn serialize<T: Stored, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    value.form().serialize(to)
}

pub(super) fn deserialize<'de, T: Stored, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::Form::deserialize(from).map(T::of_form)
}

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn form(&self) -> Self::Form {
        self.as_ref().map(T::form)
    }

    fn of_form(form: Self::Form) -> Self {
        form.map(T::of_form)
    }
}

impl<T: Stored> Stored for Box<T> {
    type Form = T::Form;

    fn form(&self) -> Self::Form {
        T::form(self)
    }

    fn of_form(form: Self::Form) -> Self {
        Self::new(T::of_form(form))
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Form = Vec<T::Form>;

    fn form(&self) -> Self::Form {
        self.iter().map(T::form).collect()
    }

    fn of_form(form: Self::Form) -> Self {
        form.into_iter().map(T::of_form).collect()
    }
}

impl Stored for SectionData {
    type Form = (i32, Vec<String>, Layout);

    fn form(&self) -> Self::Form {
        let Self { y, palette, layout } = self.clone();
        (y, palette, layout)
    }

    fn of_form((y, palette, layout): Self::Form) -> Self {
        Self { y, palette, layout }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum MissingForm {
    Unknown,
    Air,
}

impl Stored for MissingChunks {
    type Form = MissingForm;

    fn form(&self) -> MissingForm {
        match self {
            Self::Unknown => MissingForm::Unknown,
            Self::Air => MissingForm::Air,
        }
    }

    fn of_form(form: MissingForm) -> Self {
        match form {
            MissingForm::Unknown => Self::Unknown,
            MissingForm::Air => Self::Air,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum FluidForm {
    Water,
    Lava,
}

impl Stored for Fluid {
    type Form = FluidForm;

    fn form(&self) -> FluidForm {
        match self {
            Self::Water => FluidForm::Water,
            Self::Lava => FluidForm::Lava,
        }
    }

    fn of_form(form: FluidForm) -> Self {
        match form {
            FluidForm::Water => Self::Water,
            FluidForm::Lava => Self::Lava,
        }
    }
}

impl Stored for BlockDefinition {
    type Form = (Vec<[f64; 6]>, bool, Option<FluidForm>, bool);

    fn form(&self) -> Self::Form {
        let Self { boxes, climbable, fluid, hazard, door: _ } = self.clone();
        (boxes, climbable, fluid.form(), hazard)
    }

    fn of_form((boxes, climbable, fluid, hazard): Self::Form) -> Self {
        Self { boxes, climbable, fluid: Stored::of_form(fluid), hazard, door: false }
    }
}

impl Stored for Modifier {
    type Form = (Option<String>, bool);

    fn form(&self) -> Self::Form {
        let Self { label, pass_through } = self.clone();
        (label, pass_through)
    }

    fn of_form((label, pass_through): Self::Form) -> Self {
        Self { label, pass_through }
    }
}

impl Stored for Part {
    type Form = ([f64; 3], [f64; 3], [f64; 4], bool, Option<String>, <Modifier as Stored>::Form);

    fn form(&self) -> Self::Form {
        let Self { position, size, rotation, collides, model, modifier } = self.clone();
        (position, size, rotation, collides, model, modifier.form())
    }

    fn of_form((position, size, rotation, collides, model, modifier): Self::Form) -> Self {
        Self { position, size, rotation, collides, model, modifier: Modifier::of_form(modifier) }
    }
}

impl Stored for LinkSpec {
    type Form = ([f64; 3], [f64; 3], Option<String>, bool);

    fn form(&self) -> Self::Form {
        let Self { from, to, label, bidirectional, cost: _, teleport: _ } = self.clone();
        (from, to, label, bidirectional)
    }

    fn of_form((from, to, label, bidirectional): Self::Form) -> Self {
        Self { from, to, label, bidirectional, cost: None, teleport: false }
    }
}

/// The definition of a door has the form of any other. Its kind of change says that it is a door.
pub(super) mod door {
    pub(in crate::write) use super::serialize;
    use super::{BlockDefinition, Deserializer};

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BlockDefinition, D::Error> {
        Ok(BlockDefinition { door: true, ..super::deserialize(from)? })
    }
}

/// The form of a link, followed by its cost and whether it teleports.
pub(super) mod priced_link {
    use super::{Deserialize, Deserializer, LinkSpec, Serialize, Serializer, Stored};

    pub fn serialize<S: Serializer>(link: &LinkSpec, to: S) -> Result<S::Ok, S::Error> {
        (link.form(), link.cost, link.teleport).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Box<LinkSpec>, D::Error> {
        let (form, cost, teleport) = Deserialize::deserialize(from)?;
        Ok(Box::new(LinkSpec { cost, teleport, ..LinkSpec::of_form(form) }))
    }
}
