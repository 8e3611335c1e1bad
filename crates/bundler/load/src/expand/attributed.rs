//! What replaces an item with an attribute macro, or with derives that are proc macros.

use super::outputs::Spliced;
use super::record::MacroKind;
use super::splice::{Replacement, Splicer};
use ninebit_syntax::{
    Attribute, Item, Spot, Token, derive_attribute, flatten, split_commas, under_conditions,
    without_attributes,
};

impl Splicer<'_> {
    /// What replaces the item that starts at `spot`, if one of its attributes is a proc macro. As
    /// in rustc, the attributes are taken in order: an attribute macro replaces the item, and a
    /// derive adds to it.
    pub fn attributed_item(&mut self, spot: Spot, depth: usize) -> Spliced<Option<Replacement>> {
        let Some(item) = spot.token().is("#").then(|| spot.item()).flatten() else {
            return Ok(None);
        };
        let (attributes, bare) = item.tokens.split_at(item.attribute_tokens().len());
        let mut kept = Vec::new();
        let mut derives = Vec::new();
        let mut derived = Vec::new();
        for (position, &attribute) in item.attributes.iter().enumerate() {
            if attribute.is("derive") {
                let mut built_in = Vec::new();
                for path in split_commas(attribute.arguments()) {
                    let name = path[path.len() - 1].name();
                    match self.output_of(MacroKind::Derive, name, path, item.tokens)? {
                        Some((record, output)) => {
                            derives.push(record);
                            derived.extend(output);
                        }
                        None => built_in.push(path),
                    }
                }
                kept.extend(derive_attribute(attribute, &built_in));
            } else if derives.is_empty()
                && let Some(output) = self.attribute_output(&item, position)?
            {
                let output = self.expand(&output, None, depth + 1)?;
                let tokens = under_conditions(attributes, output);
                return Ok(Some(Replacement { length: item.tokens.len(), tokens }));
            } else {
                kept.extend_from_slice(attribute.tokens);
            }
        }
        if derives.is_empty() {
            return Ok(None);
        }
        self.derived.extend(flatten(bare).map(|token| token.span.start));
        let is_helper = |attribute: Attribute| {
            derives.iter().flat_map(|derive| &derive.helpers).any(|helper| attribute.is(helper))
        };
        let plain = without_attributes(&[&kept, bare].concat(), &is_helper);
        let output = [plain, under_conditions(attributes, derived)].concat();
        let tokens = self.expand(&output, None, depth + 1)?;
        Ok(Some(Replacement { length: item.tokens.len(), tokens }))
    }

    /// What the item's attribute at this position makes of it, if that is a proc macro.
    fn attribute_output(&mut self, item: &Item, position: usize) -> Spliced<Option<Vec<Token>>> {
        let attribute = item.attributes[position];
        let name =
            attribute.content().iter().rfind(|token| token.is_name()).map_or("", Token::name);
        let input = [attribute.arguments(), item.tokens].concat();
        let recorded = self.output_of(MacroKind::Attribute, name, attribute.tokens, &input)?;
        // rustc runs the derives that stand before the attribute first, so they are missing from
        // the attribute's output. They are put back in front of it, to be expanded in their turn.
        let earlier = item.attributes[..position].iter().filter(|earlier| earlier.is("derive"));
        let earlier = earlier.flat_map(|derive| derive.tokens).cloned();
        Ok(recorded.map(|(_, output)| earlier.chain(output).collect()))
    }
}
