//! The sizes and alignments of C types, from a module's debug information.

use std::collections::HashMap;

use crate::ir::{self, Module};

/// Types are named by their metadata node, such as `!12`.
pub struct DebugTypes<'a> {
    /// What each node has between its brackets.
    nodes: HashMap<&'a str, &'a str>,
}

impl<'a> DebugTypes<'a> {
    pub fn of(module: &Module<'a>) -> Self {
        let lines = module.pieces.iter().map(|piece| piece.text.trim_end());
        let nodes = lines
            .filter(|line| line.starts_with('!'))
            .filter_map(|line| {
                let (name, node) = line.split_once(" = ")?;
                Some((
                    name,
                    node.split_once(['(', '{'])?.1.strip_suffix([')', '}'])?,
                ))
            });
        Self {
            nodes: nodes.collect(),
        }
    }

    /// `None` if the variable is not a parameter.
    pub fn parameter_type(&self, variable: &str) -> Option<&'a str> {
        self.field(variable, "arg")?;
        self.field(variable, "type")
    }

    pub fn size(&self, ty: &str) -> Option<u64> {
        match (self.bytes(ty, "size"), self.field(ty, "tag")) {
            (Some(size), _) => Some(size),
            (_, Some("DW_TAG_structure_type" | "DW_TAG_union_type")) => Some(0),
            (_, Some("DW_TAG_unspecified_type")) => Some(8),
            _ => self.size(self.field(ty, "baseType")?),
        }
    }

    /// Debug information states an alignment only where the source does, so we work out the rest.
    pub fn alignment(&self, ty: &str) -> Option<u64> {
        if let Some(stated) = self.bytes(ty, "align") {
            return Some(stated);
        }
        let has = |key, word| self.field(ty, key).is_some_and(|text| text.contains(word));
        if has("tag", "structure") || has("tag", "class") || has("tag", "union") {
            return self.record_alignment(ty);
        }
        let is_pointer = has("tag", "pointer") || has("tag", "reference") || has("tag", "ptr_to");
        match self.field(ty, "baseType") {
            _ if is_pointer => Some(8),
            Some(base) if !has("flags", "DIFlagVector") => self.alignment(base),
            _ if has("encoding", "complex") => Some(self.size(ty)? / 2),
            _ => self.size(ty),
        }
    }

    /// That of the strictest member, unless the layout shows that the record is packed.
    fn record_alignment(&self, record: &str) -> Option<u64> {
        let (mut alignment, mut packed) = (1, false);
        let elements = self
            .field(record, "elements")
            .and_then(|list| self.nodes.get(list));
        for member in ir::split(elements?, ',') {
            let flags = self.field(member, "flags").unwrap_or_default();
            let tag = self.field(member, "tag").unwrap_or_default();
            if !["DW_TAG_member", "DW_TAG_inheritance"].contains(&tag) || flags.contains("Static") {
                continue;
            }
            let own = self.alignment(member)?.max(1);
            alignment = alignment.max(own);
            let offset = self.bytes(member, "offset").unwrap_or(0);
            packed |= !flags.contains("BitField") && !offset.is_multiple_of(own);
        }
        packed |= !self.size(record)?.is_multiple_of(alignment);
        Some(if packed { 1 } else { alignment })
    }

    /// A field that counts bits.
    fn bytes(&self, node: &str, key: &str) -> Option<u64> {
        Some(self.field(node, key)?.parse::<u64>().ok()? / 8)
    }

    fn field(&self, node: &str, key: &str) -> Option<&'a str> {
        let mut fields = ir::split(self.nodes.get(node)?, ',');
        fields.find_map(|field| field.strip_prefix(key)?.strip_prefix(": "))
    }
}
