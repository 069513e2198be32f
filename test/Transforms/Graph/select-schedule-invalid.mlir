// RUN: weft-opt %s --weft-select-schedule=schedule=fsat --split-input-file --verify-diagnostics

graph.def @blur {
}
// expected-error @below {{no graph named 'blurr'}}
// expected-note @below {{did you mean 'blur'?}}
// expected-note @below {{the graphs are 'blur'}}
schedule.def @fast for @blurr {
}

// -----

graph.def @g {
}
// expected-note @below {{the first is here}}
schedule.def @fast for @g {
}
// expected-error @below {{the graph 'g' has two schedules named 'fast'}}
schedule.def @fast for @g {
}

// -----

// expected-error @unknown {{no schedule named 'fsat'}}
// expected-note @unknown {{the schedules are 'fast', 'none', 'auto'}}
graph.def @g {
}
schedule.def @fast for @g {
}
