const COMMAND = ["sayso"];
