// Parts draw in the order in which they load. The footage comes first, because the rest read it.

import "./footage.js";
import "./status.js";
import "./files.js";
import "./pictures.js";
import "./transport.js";
import "./people.js";
import "./brush.js";
import "./overlay.js";
import "./choices.js";
import "./overlaps.js";
import "./relations.js";
import "./result.js";
import "./keys.js";
import { start } from "./sync.js";

start();
