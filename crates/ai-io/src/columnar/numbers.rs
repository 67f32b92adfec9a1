//! Arrow's numbers, each read by its type.

use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::types::{NativeType, i256};

/// Gives the number on a row that is not null.
pub(super) type Numbers<'a> = Box<dyn Fn(usize) -> f64 + 'a>;
/// Gives the text on such a row.
pub(super) type Texts<'a> = Box<dyn Fn(usize) -> String + 'a>;

/// The largest whole number and the largest power of ten that an f64 holds exactly.
const EXACT_DIGITS: u128 = 1 << 53;
const EXACT_SCALE: usize = 22;
/// No decimal has more digits than this.
const MOST_PLACES: usize = 76;

/// The f64 nearest to each value, if they are numbers. Dates and times, which are stored as
/// integers, are not.
pub(super) fn numbers(array: &dyn Array) -> Option<Numbers<'_>> {
    match *array.dtype().to_storage() {
        ArrowDataType::Int8 => each::<i8>(array, f64::from),
        ArrowDataType::Int16 => each::<i16>(array, f64::from),
        ArrowDataType::Int32 => each::<i32>(array, f64::from),
        ArrowDataType::Int64 => each(array, |whole: i64| whole as f64),
        ArrowDataType::Int128 => each(array, |whole: i128| whole as f64),
        ArrowDataType::UInt8 => each::<u8>(array, f64::from),
        ArrowDataType::UInt16 => each::<u16>(array, f64::from),
        ArrowDataType::UInt32 => each::<u32>(array, f64::from),
        ArrowDataType::UInt64 => each(array, |whole: u64| whole as f64),
        ArrowDataType::UInt128 => each(array, |whole: u128| whole as f64),
        ArrowDataType::Float32 => each(array, widened),
        ArrowDataType::Decimal32(_, scale) => {
            each(array, move |digits: i32| scaled(digits.into(), scale))
        }
        ArrowDataType::Decimal64(_, scale) => {
            each(array, move |digits: i64| scaled(digits.into(), scale))
        }
        ArrowDataType::Decimal(_, scale) => each(array, move |digits| scaled(digits, scale)),
        _ => None,
    }
}

fn each<'a, T: NativeType>(
    array: &'a dyn Array,
    convert: impl Fn(T) -> f64 + 'a,
) -> Option<Numbers<'a>> {
    let values = values::<T>(array)?;
    Some(Box::new(move |row| convert(values[row])))
}

fn values<T: NativeType>(array: &dyn Array) -> Option<&[T]> {
    Some(array.as_any().downcast_ref::<PrimitiveArray<T>>()?.values())
}

/// The f64 of an f32's shortest decimal, which is what its writer meant: a cast would turn 0.1
/// into 0.10000000149. Only printing finds that decimal.
fn widened(single: f32) -> f64 {
    use std::io::Write;
    /// The longest f32 is the least, with 45 decimals.
    const ROOM: usize = 64;
    let mut text = std::io::Cursor::new([0; ROOM]);
    let printed = write!(text, "{single}").map(|()| &text.get_ref()[..text.position() as usize]);
    printed.ok().and_then(|text| fast_float2::parse(text).ok()).unwrap_or(single.into())
}

/// `digits` with the decimal point `scale` places from the right.
fn scaled(digits: i128, scale: usize) -> f64 {
    // One division of two exact numbers rounds correctly. Longer ones need the parser.
    if digits.unsigned_abs() <= EXACT_DIGITS && scale <= EXACT_SCALE {
        digits as f64 / 10i128.pow(scale as u32) as f64
    } else {
        format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN)
    }
}

/// Decimals with all their places. Polars would drop the zero of 0.05 and the sign of -0.25.
pub(super) fn decimals(array: &dyn Array) -> Option<Texts<'_>> {
    match *array.dtype().to_storage() {
        ArrowDataType::Decimal32(_, scale) => pointed(array, scale, i32::to_string),
        ArrowDataType::Decimal64(_, scale) => pointed(array, scale, i64::to_string),
        ArrowDataType::Decimal(_, scale) => pointed(array, scale, i128::to_string),
        ArrowDataType::Decimal256(_, scale) => {
            pointed(array, scale, |digits: &i256| digits.0.to_string())
        }
        _ => None,
    }
}

fn pointed<T: NativeType>(
    array: &dyn Array,
    scale: usize,
    digits: fn(&T) -> String,
) -> Option<Texts<'_>> {
    let values = values::<T>(array)?;
    Some(Box::new(move |row| with_point(digits(&values[row]), scale)))
}

fn with_point(digits: String, scale: usize) -> String {
    if scale == 0 {
        return digits;
    }
    if scale > MOST_PLACES {
        return format!("{digits}e-{scale}");
    }
    let (sign, unsigned) = digits.split_at(usize::from(digits.starts_with('-')));
    let padded = format!("{unsigned:0>width$}", width = scale + 1);
    let (whole, fraction) = padded.split_at(padded.len() - scale);
    format!("{sign}{whole}.{fraction}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::column::Builder;
    use crate::columnar::cells::{Leaf, feed};
    use crate::{Column, Want};

    fn load(array: &dyn Array, want: Want) -> Option<Column> {
        let mut builder = Builder::new(want);
        feed(array, Leaf::default(), &|_| true, &mut builder).unwrap();
        Column::merge(vec![builder])
    }

    fn as_numbers(array: &dyn Array) -> Vec<f64> {
        let Some(Column::Numbers(numbers)) = load(array, Want::Numbers(0)) else {
            panic!("no numbers")
        };
        numbers
    }

    fn as_labels(array: &dyn Array) -> Vec<String> {
        let Some(Column::Labels(labels)) = load(array, Want::Labels(0)) else {
            panic!("no labels")
        };
        (0..array.len()).map(|row| labels.of_row(row).to_owned()).collect()
    }

    #[test]
    fn an_f32_is_its_shortest_decimal() {
        let singles = PrimitiveArray::from_slice([0.1f32, -2.5e-7, 3e38, -1e-45]);
        assert_eq!(as_numbers(&singles), [0.1, -2.5e-7, 3e38, -1e-45]);
        assert_eq!(as_labels(&singles)[0], "0.1");
        let missing = as_numbers(&PrimitiveArray::from([Some(f32::NAN), None]));
        assert!(missing.iter().all(|number| number.is_nan()));
        assert_eq!(load(&PrimitiveArray::from_slice([f32::INFINITY]), Want::Numbers(0)), None);
    }

    #[test]
    fn integers_keep_their_text_as_labels() {
        let ids = PrimitiveArray::from([Some(u64::MAX), Some(u64::MAX - 1), None]);
        assert_eq!(as_labels(&ids), ["18446744073709551615", "18446744073709551614", ""]);
        assert_eq!(as_numbers(&ids)[0], 18446744073709551615.0);
        assert!(as_numbers(&ids)[2].is_nan());
        assert_eq!(as_numbers(&PrimitiveArray::from_slice([-3i8, 4])), [-3.0, 4.0]);
    }

    #[test]
    fn a_date_is_not_a_number() {
        let dates = PrimitiveArray::from_slice([1i32]).to(ArrowDataType::Date32);
        assert_eq!(load(&dates, Want::Numbers(0)), None);
        assert_eq!(as_labels(&dates), ["1970-01-02"]);
    }

    #[test]
    fn decimals_of_every_width_apply_their_scale() {
        let digits = [5, 40, -25, 407];
        let wide = digits.map(|digits: i32| i256(digits.into()));
        let arrays = [
            PrimitiveArray::from_slice(digits).to(ArrowDataType::Decimal32(3, 2)).boxed(),
            PrimitiveArray::from_slice(digits.map(i64::from))
                .to(ArrowDataType::Decimal64(3, 2))
                .boxed(),
            PrimitiveArray::from_slice(digits.map(i128::from))
                .to(ArrowDataType::Decimal(3, 2))
                .boxed(),
            PrimitiveArray::from_slice(wide).to(ArrowDataType::Decimal256(3, 2)).boxed(),
        ];
        for array in arrays {
            assert_eq!(as_numbers(&*array), [0.05, 0.4, -0.25, 4.07]);
            assert_eq!(as_labels(&*array), ["0.05", "0.40", "-0.25", "4.07"]);
        }
        let ids = PrimitiveArray::from_slice([17i128]).to(ArrowDataType::Decimal(38, 0));
        assert_eq!(as_labels(&ids), ["17"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_number_is_what_its_label_says(digits: i128, shift in 0..128, scale in 0usize..90, single: f32) {
            let whole = PrimitiveArray::from_slice([digits >> shift]).to(ArrowDataType::Int128);
            let decimal = whole.clone().to(ArrowDataType::Decimal(38, scale));
            for array in [whole.boxed(), decimal.boxed(), PrimitiveArray::from_slice([single]).boxed()] {
                prop_assert_eq!(as_numbers(&*array)[0], as_labels(&*array)[0].parse::<f64>().unwrap());
            }
        }
    }
}
