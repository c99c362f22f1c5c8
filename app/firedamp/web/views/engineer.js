// The engineer's views of the record and of training, by name. navigation.js says what a view has.
import { drainage } from "./drainage.js";
import { entries } from "./entries.js";
import { importing } from "./importing.js";
import { pending } from "./pending.js";
import { places } from "./places.js";
import { train } from "./train.js";

export const ENGINEER_VIEWS = { import: importing, pending, entries, places, drainage, train };
