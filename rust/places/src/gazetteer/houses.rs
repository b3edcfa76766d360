//! The houses of one part of a town.
//!
//! Each takes [`RECORD`] bytes: its block, house and unit numbers as big-endian `u16`, so that the
//! records sort as bytes, and then its latitude and longitude as little-endian `f32`.

use super::entity::{Point, Precision};

const RECORD: usize = 14;
const KEY: usize = 6;

/// The point of the house with these numbers, or else of the closest match in its block.
pub(crate) fn find(houses: &[u8], numbers: &[u16]) -> Option<Point> {
    let (records, _) = houses.as_chunks::<RECORD>();
    let key: Vec<u8> = numbers.iter().take(KEY / 2).flat_map(|n| n.to_be_bytes()).collect();
    (1..=key.len() / 2).rev().find_map(|depth| {
        let key = &key[..2 * depth];
        let record = records.get(records.partition_point(|record| &record[..key.len()] < key))?;
        let degrees = |at: usize| f32::from_le_bytes(std::array::from_fn(|i| record[at + i]));
        let is_whole = depth > 1 || record[2..KEY] == [0; 4];
        let precision = if is_whole { Precision::Point } else { Precision::Neighborhood };
        let point = Point { lat: degrees(KEY), lon: degrees(KEY + 4), precision };
        record.starts_with(key).then_some(point)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn house(numbers: [u16; 3], lat: f32) -> Vec<u8> {
        let key = numbers.iter().flat_map(|number| number.to_be_bytes());
        key.chain(lat.to_le_bytes()).chain(135_f32.to_le_bytes()).collect()
    }

    #[test]
    fn falls_back_from_a_unit_to_its_house_and_its_block() {
        let houses =
            [house([1, 2, 0], 1.0), house([1, 300, 0], 2.0), house([2, 1, 5], 3.0)].concat();
        let found = |numbers: &[u16]| find(&houses, numbers).map(|p| (p.lat, p.precision));
        assert_eq!(found(&[1, 300]), Some((2.0, Precision::Point)));
        assert_eq!(found(&[1, 300, 402]), Some((2.0, Precision::Point)));
        assert_eq!(found(&[2, 9]), Some((3.0, Precision::Neighborhood)));
        assert_eq!(found(&[3, 1]), None);
    }
}
