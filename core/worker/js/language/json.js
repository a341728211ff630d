import "core-js/modules/es.json.parse.js";
