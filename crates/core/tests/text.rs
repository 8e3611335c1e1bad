//! Pictures: printing, every usual spelling, and errors.

use ninebit_core::{Bitboard, ParseError, ParseErrorKind::*};

#[test]
fn every_set_prints_and_reads_back_in_every_spelling() {
    for board in Bitboard::FULL.subsets() {
        let mark = |bit: usize| ['.', 'X'][usize::from(board.bits()) >> bit & 1];
        let rows = [0, 3, 6].map(|start| String::from_iter((start..start + 3).map(mark)));
        let lines = rows.join("\n");
        let slashed = rows.join("/");
        assert_eq!(board.to_string(), lines);
        assert_eq!(board.draw('.', '数').to_string(), lines.replace('.', "数").replace('X', "."));
        assert_eq!(format!("{board:?}"), format!("Bitboard::picture({slashed:?})"));
        assert_eq!(format!("{board:09b}"), format!("{:09b}", board.bits()));
        assert_eq!(Bitboard::picture(&slashed), board);
        for spelling in [
            lines.to_lowercase(),
            lines.replace('\n', " \r\n\r\n"),
            lines.replace("", "\t"),
            slashed.replace("", " "),
            format!("\u{feff}\n{lines}\n\n"),
        ] {
            assert_eq!(spelling.parse(), Ok(board), "{spelling:?}");
        }
    }
}

#[test]
fn errors_name_the_row_and_column() {
    for (picture, row, column, kind, message) in [
        ("", 0, 0, MissingRow, "row 1, column 1: the board has fewer than three rows"),
        (".../...", 2, 0, MissingRow, "row 3, column 1: the board has fewer than three rows"),
        (".../X/...", 1, 1, ShortRow, "row 2, column 2: a row has fewer than three cells"),
        (".../.../..", 2, 2, ShortRow, "row 3, column 3: a row has fewer than three cells"),
        ("..../.../...", 0, 3, LongRow, "row 1, column 4: a row has more than three cells"),
        (".../.../.../X", 3, 0, ExtraRow, "row 4, column 1: the board has more than three rows"),
        (".../..é/...", 1, 2, BadCharacter, "row 2, column 3: expected `X` or `.`"),
    ] {
        let error = picture.parse::<Bitboard>().unwrap_err();
        assert_eq!(error, ParseError { row, column, kind });
        assert_eq!(error.to_string(), message);
    }
}

#[test]
#[should_panic = "a row has fewer than three cells"]
fn a_bad_picture_literal_panics_with_the_cause() {
    let _ = Bitboard::picture("XX/.../...");
}

#[test]
fn any_text_is_read_faithfully_or_refused() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..50_000 {
        let mut bytes = b"X.X/.X.\n..X".to_vec();
        for _ in 0..rng.usize(1..4) {
            let byte = rng.choice([b'X', b'.', b'/', b'\n', b' ', rng.clone().u8(..)]);
            let at = rng.usize(..bytes.len());
            bytes.splice(at..at + rng.usize(..2), byte.filter(|_| rng.bool()));
        }
        let text = String::from_utf8_lossy(&bytes);
        if let Ok(board) = text.parse::<Bitboard>() {
            let marks = |text: &str| text.to_uppercase().replace(['/', '\n', '\r', '\t', ' '], "");
            assert_eq!(marks(&board.to_string()), marks(&text));
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}
