// The engineer's views of the record and of training, by name. navigation.js says what a view has.
export const ENGINEER_VIEWS = {};
