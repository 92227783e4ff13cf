use jiff::civil::date;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const HEADER: &str = "dog,date,scratches_per_hour,licks_per_hour,swallows_per_hour,sleep_hours";

fn days(file: impl AsRef<[u8]>) -> Vec<CollarDay> {
    read(file.as_ref(), None).unwrap().into_iter().map(|row| row.day.unwrap()).collect()
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    format!("{:#}", read(file.as_ref(), None).unwrap_err())
}

fn zoe() -> CollarDay {
    CollarDay {
        dog: "Zoë".into(),
        date: date(2026, 3, 25),
        scratches_per_hour: Some(1200.0),
        licks_per_hour: Some(3.0),
        swallows_per_hour: Some(23.0),
        sleep_hours: Some(12.5),
        ..CollarDay::default()
    }
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let clean = format!("{HEADER}\nZoë,2026-03-25,1200,3,23,12.5\n");
    let semicolons = HEADER.replace(',', ";");
    let saved = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', "\t"),
        clean.replace(',', ", ").replace("Zoë", "Zoe\u{308}"),
        format!("sep=;\n{semicolons};\nZoë;25.03.2026;1.200;3;23;12,5;\n;;;;;;\n"),
        format!("Report,,\n\n# from the collar\n{HEADER}\n,,/h,/h,/h,h\n \nZoë,46106,\"1,200\",3.0,２３,12.5 h\nTotal,,1200,3,23,12.5"),
        "Sleep (h),Note,Swallows/hr,Licks Per Hour,ScratchesPerHour,Date,DOG\n12:30,\"a, b\",23,3,1.2e3, \"3/25/26\",Zoë".into(),
    ];
    for file in saved {
        assert_eq!(days(&file), [zoe()], "{file}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(days(utf16), [zoe()]);
}

#[test]
fn a_date_is_read_in_any_form_that_means_one_day() {
    for text in [
        "2026/3/25",
        "20260325",
        "25-Mar-26",
        "Wednesday, March 25th, 2026",
        "2026-03-25T23:30:00-08:00",
        "25/03/2026 0:00",
        "46106.5",
    ] {
        assert_eq!(dates::parse(text, DateOrder::DayFirst).unwrap(), zoe().date, "{text}");
    }
}

#[test]
fn a_date_that_could_be_two_days_is_settled_by_the_others_or_refused() {
    let file = format!("{HEADER}\nRex,01/02/2026,1,1,40,13\n");
    assert!(
        refusal(&file)
            .starts_with("line 2: the date \"01/02/2026\" could be 1 February or 2 January")
    );
    let told = read(file.as_bytes(), Some(DateOrder::MonthFirst)).unwrap();
    assert_eq!(told[0].day.as_ref().unwrap().date, date(2026, 1, 2));
    assert_eq!(days(format!("{file}Rex,13/02/2026,1,1,40,13"))[0].date, date(2026, 2, 1));
    assert_eq!(days(format!("{file}Rex,01/13/2026,1,1,40,13"))[0].date, date(2026, 1, 2));
}

#[test]
fn each_bad_row_is_named_and_the_rest_go_on() {
    let rows = [
        ("Rex,2026-03-01,1,n/a,,13", ""),
        (
            "\nRex,2026-03-02,lots,1,40,13",
            "line 4: scratches_per_hour \"lots\": it is not a number",
        ),
        ("Rex,2026-02-30,1,1,40,13", "line 5: date \"2026-02-30\": it is not a date"),
        ("Rex,2026-03-03,1,1,40,25", "line 6: sleep_hours is 25, but must be from 0 to 24"),
        ("Rex,2026-03-04,1,1,40,12,5", "line 7: it has 7 cells and the header 6"),
        ("Rex,2026-03-05,1,1", "line 8: it has only 4 of the header's 6 cells"),
        (",2026-03-06,1,1,40,13", "line 9: the dog has no name"),
        (
            "Rex,2026-03-07,\"1,200\",1,40,13",
            "line 10: scratches_per_hour \"1,200\": it could be 1200 or 1.2",
        ),
        ("Rex,2026-03-01,2,1,40,13", "line 11: line 2 has other figures"),
        ("Rex,2062-03-01,1,1,40,13", "line 12: 2062-03-01 is in the future"),
        ("Rex,,1,1,40,13", "line 13: date \"\""),
    ];
    let file = format!("{HEADER}\n{}", rows.map(|(row, _)| row).join("\n"));
    let (good, bad) = for_import(read(file.as_bytes(), None).unwrap(), date(2026, 4, 1));
    assert_eq!((good.len(), good[0].licks_per_hour, bad.len()), (1, None, rows.len() - 1));
    for (bad, (_, expected)) in bad.iter().zip(&rows[1..]) {
        assert!(bad.error.starts_with(expected), "{}", bad.error);
    }
}

#[test]
fn a_file_that_is_no_table_of_counts_says_why() {
    assert_eq!(refusal(" \n"), "the file is empty");
    assert_eq!(
        refusal(HEADER.replace("licks", "likcs")),
        "line 1: the header has no column for licks_per_hour"
    );
    assert_eq!(refusal(format!("{HEADER},Date")), "line 1: the header has two columns for date");
    assert!(refusal(HEADER).starts_with("there are no rows"));
    assert!(refusal("a,b\n1,2").starts_with("no row names the columns dog, date"));
    assert!(refusal(b"dog\nZo\xeb").starts_with("line 2 is not UTF-8"));
    assert!(refusal(vec![b'a'; MAX_BYTES + 1]).contains("over 8 MB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_is_taken_is_a_possible_day(cells in prop::collection::vec("[0-9.,:/é \"e-]{0,9}", 5)) {
        let file = format!("{}\nRex;{}", HEADER.replace(',', ";"), cells.join(";"));
        for day in read(file.as_bytes(), None).into_iter().flatten().filter_map(|row| row.day.ok()) {
            prop_assert!(day.sleep_hours.is_none_or(|hours| (0.0..=24.0).contains(&hours)));
        }
    }

    #[test]
    fn a_number_survives_either_decimal_mark(hundredths in 0..360_000u32, comma: bool) {
        let value = f64::from(hundredths) / 100.0;
        let text = if comma { value.to_string().replace('.', ",") } else { value.to_string() };
        prop_assert_eq!(numbers::parse(&text, None, 3600.0).unwrap(), Some(value));
    }
}
