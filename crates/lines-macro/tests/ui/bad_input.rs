use lines_macro::tables;

tables!();
tables!(3, 3, 3);
tables!(rows = 3, cols = 3, run = 3);
tables!(rows = 3 columns = 3, run = 3);
tables!(rows = 3, columns = 3);
tables!(rows = 3, columns = 3, run = 3, depth = 3);
tables!(rows = "3", columns = 3, run = 3);
tables!(rows = 0, columns = 3, run = 3);
tables!(rows = -3, columns = 3, run = 3);
tables!(rows = 99999999999999999999999, columns = 3, run = 3);
tables!(rows = 3, columns = 43, run = 3);
tables!(rows = 3, columns = 4, run = 5);

fn main() {}
