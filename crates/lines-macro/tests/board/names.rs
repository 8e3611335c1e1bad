//! The caller's own items win over the macro's, and change nothing of what the macro's do.

macro_rules! own_items {
    ($($constant:ident)*; $($function:ident)*) => {
        mod own {
            lines_macro::board!(rows = 2, columns = 3, run = 3);
            pub type Mask = &'static str;
            pub struct Symmetry(pub Mask);
            $(pub const $constant: Mask = "own";)*
            $(pub use std::convert::identity as $function;)*
        }

        #[test]
        fn each_name_can_be_the_callers() {
            assert_eq!(own::Symmetry("own").0, "own");
            $(assert_eq!(own::$constant, "own");)*
            $(assert_eq!(own::$function("own"), "own");)*
        }
    };
}

own_items! {
    ROWS COLUMNS ALL_CELLS ROW_MASKS COLUMN_MASKS DIAGONAL_MASKS ANTI_DIAGONAL_MASKS
    LINES NEIGHBOURS_4 NEIGHBOURS_8;
    cell rectangle from_grid row_of column_of cells nth subsets has_line completing_cells neighbours_4 neighbours_8
    shift rays leaps flood_4 flood_8 placements transform canonical picture draw
}

#[test]
fn the_macros_items_do_not_use_the_callers() {
    lines_macro::board!(rows = 2, columns = 3);
    const COLUMNS: usize = 1;
    fn shift() -> usize {
        COLUMNS
    }
    assert_eq!(shift(), 1);
    assert_eq!(picture(rays(cell(1, 0), 0, 1, 0)).to_string(), "...\n.XX");
}

#[test]
fn with_no_run_the_names_of_lines_are_free() {
    const LINES: &str = "outer";
    {
        lines_macro::board!(rows = 2, columns = 3);
        assert_eq!((LINES, ALL_CELLS), ("outer", 0b111_111));
    }
}

mod two_boards {
    lines_macro::board!(rows = 4, columns = 4);

    #[test]
    fn a_call_in_a_function_hides_the_outer_items_that_are_not_imported_beside_it() {
        use self::COLUMNS;
        lines_macro::board!(rows = 2, columns = 3);
        assert_eq!((ROWS, COLUMNS), (2, 4));
    }

    mod inner {
        use super::*;
        use small::ROWS;
        mod small {
            lines_macro::board!(rows = 2, columns = 3);
        }

        #[test]
        fn a_board_in_its_own_module_does_not_meet_a_glob_of_another() {
            assert_eq!((ROWS, COLUMNS), (2, 4));
        }
    }
}

#[test]
fn in_a_binary_a_private_item_wins_without_a_warning() {
    trybuild::TestCases::new().pass("tests/programs/own_names.rs");
}

#[test]
fn elsewhere_the_items_are_public() {
    mod outer {
        mod board {
            lines_macro::board!(rows = 2, columns = 3);
        }
        pub use board::ROWS;
    }
    assert_eq!(outer::ROWS, 2);
}
