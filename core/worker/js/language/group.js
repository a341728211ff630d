import "core-js/modules/es.map.group-by.js";
import "core-js/modules/es.object.group-by.js";
