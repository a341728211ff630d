export * from "date-fns/locale";
